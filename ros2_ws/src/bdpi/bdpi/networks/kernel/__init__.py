"""The fused kernel: prediction and whole Adam fits of stacked networks with tanh layers.

A network is one flat row of weights, [w1, b1, w2, b2, ...], each laid out as in `torch.nn.Linear`.
`dense` and `one_hot` offer the same two functions: `predict`, and `fit`, which takes what
`predict` returns when told to `keep`. Both work on the rows named in `members`, and take samples
and targets in that order. `sizes` is an array of the inputs, each layer's units and the outputs,
so that one compiled kernel serves every depth.
"""
