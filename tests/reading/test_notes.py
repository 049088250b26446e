import pickle

from compendium.reading.notes import Kind, Note


def test_a_note_is_a_sentence_that_keeps_its_kind_in_a_cache():
    note = pickle.loads(pickle.dumps(Note(Kind.JOIN, "One sample is unmatched.")))
    assert (note, note.kind) == ("One sample is unmatched.", Kind.JOIN)
