"""The tuned numbers of the default method and of the classifier, each with what it trades."""

# The frozen space.
EMBEDDING_DIMS = 256
"""More keep rarer distinctions, and slow every step."""
WORD_DIMS = 160
"""Likewise, for the words."""
FOCUS = 4
"""How hard a direction shrinks if texts of one label differ in it. Harder can hide a new intent that lies along it."""
FOCUS_DIMS = 20
"""The main axes in which such directions are sought. More find subtler ones, and need more labels."""

# The head.
HIDDEN_DIMS = 512
"""More tell finer intents apart, and slow training and serving."""
OUTPUT_DIMS = 128
"""More leave room for more intents. Each costs two bytes for every stored text."""
BATCH = 256
"""More rivals for each text make a step sharper, and dearer."""
LABELED_BATCH = 64
"""Labeled texts that join each batch. More favor the known intents over the new."""
LEARNING_RATE = 3e-3
"""At its peak. Higher needs fewer steps, and leaves more to the seed."""
NOISE = 0.7
"""Added to inputs of variance one. More keeps a large intent whole, and less keeps sister intents apart."""
TEMPERATURE = 0.14
"""Of both losses. It trades the same."""
FULL_SIZE = 6000
"""A corpus of fewer texts counts as small, in proportion."""
MIN_STEPS_SHARE = 0.25
"""A small corpus gets fewer steps, down to this share. Fewer are quicker, and leave the head half taught."""
NEIGHBORS_POWER = 0.1
"""How steeply a small corpus gets fewer neighbors. Steeper suits many tiny intents, and is less steady."""
MAX_NEIGHBORS_SHARE = 0.125
"""Of a tiny corpus's texts. More would reach across its intents."""
WELL_GUIDED = 0.45
"""Labels alone guide the head once this share of the texts is near one. Lower trusts fewer labels."""
WELL_LABELED = 10
"""Labels with fewer texts on average guide that much less."""

# The tree.
BLEND = 0.7
"""The frozen space's weight in k-means, where there are no labels. More is steadier, and blurs sister intents."""
FRAGMENT_ROWS = 4
"""The texts of a leaf, or of an anchor. Fewer are purer, and noisier."""
MAX_FRAGMENTS = 500
"""More find smaller intents in a large corpus, in quadratic time."""
SIZE_POWER = (0.5, 0.8)
"""How much dearer large clusters are to merge, in a tiny corpus and a full one. Higher suits even intents."""
LINKS = 10
"""The neighbors that link a text to clusters. More are steadier, and reach across small intents."""
LINK_POWER = 0.45
"""How much cheaper linked clusters are to merge. Higher keeps a large intent whole, and joins sister intents."""
STRAY_LINKS = 0.01
"""The share of links that any two clusters are taken to have. Lower lets a few chance links decide."""
CROWDING_POWER = 4
"""How much dearer a known intent is to join once it has outgrown its labels. Higher finds more new intents."""
MAX_SPREAD = 0.33
"""Of the intents' log rows per label, past which labels say nothing of sizes. Higher trusts uneven labeling."""
MAX_EXCESS = 3
"""Nor do those of an intent with this many times the usual rows per label."""

# The cut.
TREES = 4
"""More make seeds agree better, in linear time."""
UNGUIDED_SAY = 0.48
"""The frozen space's say in the tree and its cut, where there are no labels. More gives fewer, broader intents."""
SMALL_SAY = 0.4
"""And what it gains in a small corpus."""
COUNT_PENALTY = (0.36, 0.2)
"""The power of the count that divides clarity, in the learned and the frozen space. Higher gives fewer intents."""
SIZE_BONUS = 0.05
"""How far a text between two clusters leans to the larger. More suits uneven intents, and starves small ones."""
ODD_SHARE = 0.2
"""A label takes no cluster in which all its texts are among this least typical share. More leaves more labels alone."""

# The classifier.
MAX_ANCHORS = 1536
"""More follow an intent's outline more closely, and slow serving."""
NOISE_KINSHIP = 0.65
"""A text is noise under this share of the usual cosine to its group. Higher also drops loosely worded requests."""
STRANGER_LEVEL = 0.44
"""Times one plus the usual cosine to a rival intent, a stranger's fit. Higher turns away more texts of both kinds."""
MAX_STRANGERS = 0.04
"""The most of its own texts that a model may take for strangers."""
SHARPNESS = 24.0
"""Of the softmax over fits. Higher makes confidences surer, rightly or not."""
PRIOR_POWER = 0.5
"""The power of an intent's size in its odds. Higher suits traffic that is as uneven as the corpus."""
UNKNOWN_STRETCH = 0.4
"""How much farther a text counts when the corpus has none of its words. Models of the first format rely on it."""
KEYWORD_SHARE = 0.2
"""A word is an intent's keyword in this share of its texts. Lower turns away more texts that refuse something."""
