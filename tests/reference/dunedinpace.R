# DunedinPACE by the steps of the authors' PACEProjector, with the normalisation that it calls.
# published_clocks.py runs this with three files: probes x samples, the study's means, the weights.
tables <- lapply(commandArgs(TRUE), function(path) as.matrix(read.csv(path, row.names = 1)))
betas <- tables[[1]]
means <- tables[[2]][, 1]
weights <- tables[[3]][, 1]

complete <- matrix(means, length(means), ncol(betas), dimnames = list(names(means), NULL))
complete[rownames(betas), ] <- betas
normalised <- preprocessCore::normalize.quantiles.use.target(complete, target = means)
rownames(normalised) <- names(means)

probes <- setdiff(names(weights), "intercept")
pace <- weights[["intercept"]] + drop(weights[probes] %*% normalised[probes, ])
cat(paste("preprocessCore", packageVersion("preprocessCore")), sprintf("%.10f", pace), sep = "\n")
