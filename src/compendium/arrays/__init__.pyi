from .scanned import ArraySignals as ArraySignals
from .scanned import read_signals as read_signals
