"""The networks themselves. Only this package imports torch."""
