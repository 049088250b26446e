"""The recipe for the studies folder: from pinned public files to the tables that the book reads.

Run ``python -m recipes OUT_DIR`` in a checkout. docs/studies.md describes the result.
"""
