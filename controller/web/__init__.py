"""What every page of the product shares: a guarded server, a live feed, the stylesheet and the felt."""
