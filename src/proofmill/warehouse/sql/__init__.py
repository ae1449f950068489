"""Files of SQL: marts, checks and macros."""
