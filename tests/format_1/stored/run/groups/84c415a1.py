def above_minimum(x):
    return x - x.min()


def unit_range(x):
    return (x - x.min()) / (x.max() - x.min())


range_order = "b"
