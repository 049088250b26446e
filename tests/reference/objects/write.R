# Writes the R files of this folder, from made-up values: Rscript write.R
# R 4.2.2, SummarizedExperiment 1.28, Biobase 2.58, data.table 1.14, tibble 3.1.
suppressMessages({library(SummarizedExperiment); library(Biobase)})

betas <- matrix((1:12) / 16, 4, 3, dimnames = list(sprintf("cg%08d", 1:4), c("S1", "S2", "S3")))
betas[2, 3] <- NA
people <- data.frame(
  age = c(30L, NA, 50L), sex = factor(c("M", "F", NA)), smoker = c(TRUE, NA, FALSE),
  town = c("Köln", NA, "Oslo"), seen = as.Date("2020-01-31") + 0:2, row.names = colnames(betas)
)
ranges <- setNames(GRanges("chr1", IRanges(1:4, width = 2)), rownames(betas))

saveRDS(betas, "matrix.rds")
saveRDS(t(betas), "samples_in_rows.rds", compress = "xz", version = 2)
saveRDS(betas, "ascii.rds", ascii = TRUE, compress = FALSE)
saveRDS(as.data.frame(betas), "data_frame.rds", compress = "bzip2")
saveRDS(tibble::as_tibble(betas, rownames = "probe"), "tibble.rds")
saveRDS(data.table::as.data.table(betas, keep.rownames = TRUE), "data_table.rds")
saveRDS(people, "people.rds")

# A saved workspace holds whatever else was lying about.
model <- lm(age ~ 1, people)
helper <- function(x) x + 1
save(betas, people, helper, model, file = "workspace.RData")
saveRDS(list(beta = betas, detP = betas * 0, pd = people), "list.rds")
raw <- betas / 2
save(betas, raw, file = "two_matrices.rda")

saveRDS(SummarizedExperiment(list(betas), colData = people), "experiment.rds")
saveRDS(ExpressionSet(betas, AnnotatedDataFrame(people)), "expression_set.rds")

# minfi's classes extend SummarizedExperiment so, with these names for their assays.
as_minfi <- function(class, ...) {
  setClass(class, contains = "RangedSummarizedExperiment")
  as(SummarizedExperiment(list(...), rowRanges = ranges, colData = people), class)
}
saveRDS(as_minfi("GenomicRatioSet", M = log2(betas / (1 - betas)), CN = betas + 12), "ratio_set.rds")
saveRDS(as_minfi("GenomicMethylSet", Meth = betas * 8000, Unmeth = 7900 - betas * 8000), "methyl_set.rds")
saveRDS(as_minfi("RGChannelSet", Green = betas * 8000, Red = betas * 8000), "channels.rds")
