"""One frozen class per event type. `catalog` says who may send each."""
