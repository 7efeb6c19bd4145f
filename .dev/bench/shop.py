"""A site with thousands of items, which the rounds of one row share, since it is slow to make."""

from collections import Counter
from contextlib import ExitStack, contextmanager
from typing import Iterable, Iterator, Mapping

from harness import Site, headcount_binary

from .history import make_restocked_events
from .rush import Ask, check_rows, require
from .stage import PREFIX, Stage
from .throughput import CONFIRMED_ROWS, arrange, event_name


class Shop:
    """Each round adds its sales to those of the rounds before it."""

    def __init__(self, site: Site, events: Iterable[int]) -> None:
        self.site = site
        self.sales: list[Ask] = []
        self.sold: Counter[int] = Counter()
        site.migrate()
        site.producer.redis.flushall()
        with site.start():
            make_restocked_events(site, list(map(event_name, events)))

    @contextmanager
    def selling(self, stock: Mapping[int, int]) -> Iterator[Site]:
        """With an empty Redis, a new daemon, and that much for sale of each event."""
        self.site.producer.redis.flushall()
        with self.site.start():
            arrange(self.site, ({"op": "set_event", "event": event_name(event),
                                 "capacity": self.sold[event] + room}
                                for event, room in stock.items()))
            yield self.site

    def check_sold_out(self, stock: Mapping[int, int], sales: Iterable[Ask]) -> None:
        """The round must have sold all of its stock, to just these registrations."""
        self.sales += sales
        self.sold.update(stock)
        check_rows(self.site, CONFIRMED_ROWS, self.sales)
        require(self.site.value(f"SELECT SUM(quantity) FROM {CONFIRMED_ROWS}"), self.sold.total(),
                "the places sold")


class Shops:
    """Owns a shop for each binary and number of events, until it is closed."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._sites = ExitStack()
        self._shops: dict[tuple[str, int], Shop] = {}

    def with_events(self, stock: Mapping[int, int]) -> Shop:
        key = headcount_binary(), len(stock)
        if key not in self._shops:
            site = self._sites.enter_context(Site(self._stage.database, self._stage.redis, PREFIX))
            self._shops[key] = Shop(site, stock)
        return self._shops[key]

    def close(self) -> None:
        self._shops.clear()
        self._sites.close()
