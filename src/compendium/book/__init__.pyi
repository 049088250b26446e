from .ledger import best_evidence as best_evidence
from .ledger import read_ledger as read_ledger
from .stored import stored_ledger as stored_ledger
