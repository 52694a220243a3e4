"""Distribution strategies, each of one replica."""
