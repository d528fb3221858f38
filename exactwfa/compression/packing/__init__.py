"""The code of packed files, and the models of bin numbers that they hold.

`formats/packed.py` specifies the frame of a file, `coding.py` the code of the items below, and
`binned_backoff.py` a back-off model. The modules that are named below give the exact order and the
contexts.

A quantizer (`parts.py`) starts with the number of its kind: 0 and 1 are logarithmic with the rules
"midpoint" and "kornai2013", 2 is uniform, 3 is fixed point, and 4 to 8 are float64, float32, tf32,
float16 and bfloat16.

An automaton (`binned_automata.py`) has its quantizer, its symbols and its sizes, and then a row for
each input and each state. A row lists the letters that it uses, the targets for each letter, and
their bin numbers. Targets may repeat those of the letter before. The bins may then be given as
small errors from that letter's bins, which suits hidden Markov models. Signs follow each row unless
the automaton is probabilistic.

A process (`binned_processes.py`) has its quantizer, its symbols, its number of states and the shape
of its values, and then the start and the choices of each state. A state of an HMM has two choices:
of a letter, and of the next state. Any other state has one, of both together. A choice lists its
outcomes, and their bins if there are several. Every final weight is 1.

A model of `describe` (`binned_machines.py`) has its symbols and the strings of its states, and then
its quantizer, each state's targets and bins, the escape, and the shares of merged symbols.

The weights are exact rationals. For a logarithmic bin with the ideal representative exp(-d), that
number is rounded down to bits + 152 + ceil(3d / 2) binary places. Probabilistic rows are then
divided by their sums.
"""
