"""Reading the report and the statistics page."""

from collections import defaultdict
from html.parser import HTMLParser


class Tables(HTMLParser):
    """`under[heading]` lists the tables under an h2, each as rows of its cells' text."""

    def __init__(self, path):
        super().__init__()
        self.under = defaultdict(list)
        self._heading, self._words = "", []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        if tag in ("h2", "td", "th"):
            self._words = []
        elif tag == "table":
            self.under[self._heading].append([])
        elif tag == "tr":
            self.under[self._heading][-1].append([])

    def handle_data(self, data):
        self._words += data.split()

    def handle_endtag(self, tag):
        if tag == "h2":
            self._heading = " ".join(self._words)
        elif tag in ("td", "th"):
            self.under[self._heading][-1][-1].append(" ".join(self._words))
