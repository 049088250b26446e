# DunedinPACE by the authors' own function, R/PACEProjector.R of github.com/danbelsky/DunedinPACE.
# published_clocks.py passes four files: that one, probes x samples, the study's means, the weights.
paths <- commandArgs(TRUE)
source(paths[1])
tables <- lapply(paths[-1], function(path) as.matrix(read.csv(path, row.names = 1)))
betas <- tables[[1]]
means <- tables[[2]][, 1]
weights <- tables[[3]][, 1]
probes <- setdiff(names(weights), "intercept")

# The package keeps this list in a binary file. Here it is filled from biolearn's copies.
mPACE_Models <- lapply(list(
  model_probes = probes,
  model_weights = weights[probes],
  model_intercept = weights[["intercept"]],
  model_means = means[probes],
  gold_standard_probes = names(means),
  gold_standard_means = means
), function(part) list(DunedinPACE = part))
mPACE_Models$model_names <- "DunedinPACE"

# The function needs two columns, so a sample on its own goes in twice.
for (sample in colnames(betas)) {
  twice <- cbind(a = betas[, sample], b = betas[, sample])
  cat(sprintf("%.10f\n", PACEProjector(twice)$DunedinPACE[[1]]))
}
