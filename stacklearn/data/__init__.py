"""Tables: the record of a data set, and reading, picking and preparing a learner's own."""
