"""Other programs' memories. Each reader has a `NAME`, `recognises(path)`, and `read(path, reading)`, which yields the
records of `neutral`. None of them knows the store.
"""
