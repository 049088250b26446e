"""What a chapter's run found: a module for each chapter, named after it.

Each turns the lesson's variables into computed sentences, numbers for the prose, and claims.
The chapter calls it from cells tagged ``bookkeeping``, which students' copies leave out.
"""
