"""The search over a BiLSTM's layer widths, epochs and learning rate, [LC] Sections 2.7 and 3.4."""

from drillnum.circulation.search.driver import SearchResult, search_network
from drillnum.circulation.search.settings import Grid, Search

__all__ = ["Grid", "Search", "SearchResult", "search_network"]
