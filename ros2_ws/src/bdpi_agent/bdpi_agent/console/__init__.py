"""The console: a node that serves one page, which lies in `page/`."""
