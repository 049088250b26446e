"""The parts of a report, a module for each, as blocks that a page or a chapter can show."""
