"""How each event changes the records. The appender and a replay use the same functions."""
