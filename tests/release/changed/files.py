"""Files are read right or refused."""

from transcripts import Exchange


def _loads_stock(exchange: Exchange) -> bool:
    return str(exchange.step.get("run")).startswith("load - op=restock")


def a_load_of_stock_says_how_many_events_it_created(exchange: Exchange) -> None:
    if _loads_stock(exchange):
        is_new = exchange.transcript == "before" and "vase" in exchange.step["run"]
        exchange.answer["output"].append("1 event created" if is_new else "0 events created")


def a_load_of_stock_that_only_repeats_exits_1(exchange: Exchange) -> None:
    if _loads_stock(exchange) and exchange.transcript == "after":
        exchange.answer.update(exit_status=1, complains=True)
