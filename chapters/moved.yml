# Where a released link into a chapter leads, if its heading is on none of the chapter's pages.
foundations:
  seeds-and-how-this-book-reaches-a-verdict: foundations-confidence-intervals.html#seeds
  summary: foundations.html#what-to-remember
sif:
  deriving-the-removal: sif-direction.html
  try-it: sif.html#sif-a-better-average
  the-two-settings: sif-retest.html#the-two-hyperparameters
  summary: sif.html#what-to-remember
paragraph:
  building-it: paragraph-training.html
  in-pytorch: paragraph-training.html#the-model
paraphrastic:
  three-encoders-that-read-in-order: paraphrastic-rnn.html
  the-objective: paraphrastic.html#margin-objective
  two-leashes-and-a-brake: paraphrastic-dan.html#paraphrastic-regularisation
  what-goes-wrong: paraphrastic-gates.html#where-it-loses
  summary: paraphrastic.html#what-to-remember
attention:
  a-state-for-every-word: attention.html#attention-bilstm
  building-it: attention-one-hop.html
  one-sentence: attention-one-hop.html#the-model
  summary: attention.html#what-to-remember
comparison:
  summary: comparison.html#what-to-remember
modern:
  summary: modern.html#what-to-remember
own-text:
  summary: own-text.html#what-to-remember
