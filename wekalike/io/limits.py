"""The largest input that is read. Each limit lies well above real use."""

MAX_LINE_BYTES = 32 << 20
MAX_ATTRIBUTES = 1_200_000
MAX_NESTING = 16
# A string or bag that a sparse row leaves out takes a stored cell, to say that it is missing.
MAX_LEFT_OUT = 256
# Compressed data may grow to this many bytes, or by this factor if that is more.
FREE_EXPANSION_BYTES = 128 << 20
MAX_EXPANSION = 300
MAX_PARQUET_CELLS = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
