"""Limits on input, all far above real files. Anything past them is refused."""

MAX_LINE = 131_072  # characters in a line of text or a WITSML data row
MAX_COLUMNS = 5_000
MAX_FRAME_ITEMS = 2_500  # WITS defines 25 records of at most 99 items
MAX_XML_DEPTH = 100
MAX_UNPACKED = 64 * 2**30  # bytes from one gzip file
MAX_WORKBOOK_UNPACKED = 2 * 2**30
MAX_WORKBOOK_CELLS = 60_000_000
MAX_PACKING_RATIO = 400  # rig logs pack about 5 to 50 times
PACKING_RATIO_FROM = 2 * 2**20  # smaller contents may pack as tightly as they like
