"perceptron_update: lr * label -> lr / label": A label is +1 or −1, and so its own reciprocal.
"perceptron_update: lr * label -> lr / label (2)": A label is +1 or −1, and so its own reciprocal.
"perceptron_update_bound: margin > 0 -> margin >= 0": At a margin of zero, numpy's division gives infinity too.
