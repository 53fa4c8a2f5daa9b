"""The colours of all pictures, so that a class looks the same in each."""

GREY = "#7b8794"
# Okabe and Ito's colours, which people with colour blindness can tell apart.
SAFE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
