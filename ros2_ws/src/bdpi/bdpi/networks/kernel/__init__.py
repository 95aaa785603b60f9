"""The fused kernel: prediction and whole Adam fits of stacked networks with one tanh layer.

A network is one flat row of weights, [w1, b1, w2, b2], each laid out as in `torch.nn.Linear`.
`dense` and `one_hot` offer the same two functions. Both work on the rows named in `members`, and
take samples and targets in that order. `sizes` holds the inputs, the units and the outputs.
"""
