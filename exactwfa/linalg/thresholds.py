"""The sizes at which one method gives way to another.

They are read at each call, so that tests can send
small inputs down the routes that are meant for large ones.
"""

# Storage
SMALL_MATRIX = 64  # entries, up to which a rational matrix is stored dense whatever it holds
FULL_SHARE = 1 / 4  # of nonzero entries, above which a matrix counts as full
FEW_PRODUCTS = 1000  # of entries, up to which their memory is not estimated beforehand
FEW_ROWS_SHARE = 1 / 8  # of the left factor's rows: with fewer, the right one leads a product

# The time of a matrix product, in multiplications inside FLINT
PYTHON_PRODUCT_COST = 300  # to multiply two entries in Python
CONVERSION_COST = 100  # to move an entry into FLINT or out of it

# Closures. A budget counts operations on short numbers.
SMALL_SPACE = 6  # dimensions, up to which exact elimination wins even on full matrices
TEXTBOOK_SPACE = 12  # dimensions, up to which pivots are leftmost, as in a calculation by hand
ORDERED_SPACE = 100  # dimensions, above which it pays to choose pivots by counting paths
BUDGET_BASE = 1000  # with the next three, about the time of a closure modulo primes
BUDGET_PER_DIMENSION = 20
BUDGET_PER_ENTRY = 2
BUDGET_PER_CELL = 1 / 16
LAST_BUDGET_BASE = 4_000_000  # with the next, the budget when no other method is left
LAST_BUDGET_PER_ENTRY = 10
LONG_RECURRENCE = 1500  # dimensions, above which a search for a recurrence beats elimination
RECURRENCE_WORK = 20_000_000_000  # dimensions times entries, up to which it is tried: a minute
DENSE_CELLS = 60_000_000  # of all matrices, up to which other fields than Q take dense routes
INT64_PRIME_BITS = 62  # up to which int64 has room for a sum of two residues and a sign
LONG_ROW = 32  # entries on average, above which residues skip sparse elimination
LEAF_ROWS = 32  # up to which a loop over pivots modulo a prime beats recursion
SPARSE_RESIDUES = 4_000_000  # entries in all the matrices, above which loading SciPy pays
SPARSE_RESIDUE_SHARE = 1 / 50  # of nonzero entries, below which SciPy then holds a matrix
SCREENED_SPACE = 1000  # dimensions, above which it pays to screen products for a basis of words
SCREENED_MATRICES = 4  # above which it does, because most products are then dependent
SCREENING_COLUMNS = 256  # on which a batch of as many products is screened
SCREENING_SHARE = 1 / 12  # of nonzero entries, below which such a batch is multiplied as sparse
FEW_STEPS = 32  # products, up to which it is cheap to confirm exactly that they are the earliest

# Linear systems
SOLVE_BUDGET_PER_ENTRY = 4  # operations, within which elimination counts as free of fill
LARGE_SYSTEM = 300  # equations, above which refinement from floating point beats a dense solve
FEW_COLUMNS = 16  # on the right side, up to which each is refined by itself
SHORT_STEPS = 6  # of refinement, within which a solution counts as short
SHORT_WEIGHT = 256  # bits, up to which a first solution is the right side of a second system
LONG_WEIGHT = 1000  # bits, above which weights are taken to be ratios of determinants
SMALL_MINOR = 12  # rows, up to which the textbook factorization and one plain solve will do
SPARSE_SUPPORT_SHARE = 2 / 3  # of a basis, up to which a vector is solved for in that part alone
VECTORS_PER_INVERSE = 2  # for each dimension, above which multiplying by the inverse beats a solve
CELLS_PER_ENTRY = 200  # below which a dense solve finds a long solution sooner than refinement
LAST_REFINEMENT = 1_000_000  # entries times steps, tried before a long solution is refused
SHORT_CHAIN = 30  # nodes, up to which a general method is as quick
EXACT_SUM = 8  # states, up to which an exact sum is quicker than loading SciPy

# Norms
MINIMIZED_NORM = 16  # states, up to which a norm starts by minimizing, and may be summed exactly
EXACT_NORM, EXACT_NORM_LENGTH = 4, 100  # states and length, up to which it is always exact
SHORT_LENGTH = 100  # of words, up to which a sum of squares always goes through the lengths
QUICK_SUM = 10_000_000  # products of numbers, up to which it does so without looking further
FEW_PAIRS_OF_ARCS = 20_000  # up to which an exact sum over pairs of states is cheap
FEW_ARCS_PER_STATE = 4  # up to which a Gramian's equation on pairs of states is written out
PAIRED_ARCS_PER_ARC = 16  # up to which the pairs of states count as few
BRANCHING_ARCS_PER_STATE = 2  # above which the exact squared norm of a large automaton is slow
MOST_STATES_TO_PAIR = 500  # for that equation

# Automata
LARGE_AUTOMATON = 100  # states, above which a search of a sparse graph is cheap beside algebra
DEEP_AUTOMATON = 300  # arcs on a path with no cycle, above which a sweep beats a closure
MEMORY = 7  # symbols, after which a model like an n-gram model has forgotten where it started
FEW_STATES = 32  # that it may then be in, as a sum of such models or a product with a counter may
GROUP_OVERLAP = 1.1  # groups of so many states that a state is in, above which a closure wins
FEW_SHARED_STATES = 4  # in a group, up to which it does not win even then
ALL_PAIRS = 30  # states of a factor, up to which a Hadamard product keeps every pair of states
FEW_COPIES = 1000  # arcs that a concatenation may copy before it adds a state to save them
EXACT_SAMPLING = 30  # states, up to which words are drawn from the exact normalization
SMALL_CYCLE = 64  # states, up to which convergence is decided by squaring the matrix
LONG_WORD = 64  # letters, above which the factors along a word are multiplied in a tree
TREE_LENGTH = 4  # factors for each state, above which matrices are multiplied in pairs first
SPREADING_WORD = 8  # letters, after which sums of fractions may come to share a long denominator
WIDE_VECTOR = 8  # entries, from which a common denominator is looked for
LONG_DENOMINATOR = 256  # bits on average, from which the gcds cost more than Python does
FEW_LOST_BITS = 256  # with the next, up to which longer numbers beat a bound that follows signs
LOST_BITS_PER_STATE = 2
EXACT_LOGARITHM = 10_000  # letters times states, up to which a logarithm starts from the value
DENSE_EVALUATION = 4  # states, up to which FLINT evaluates even a deterministic automaton sooner
DENSE_EVALUATION_SHARE = 1 / 50  # of nonzero entries, from which FLINT evaluates words sooner
