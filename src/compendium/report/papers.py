"""The papers behind the report's own steps. Those of the clocks come with each clock."""

from compendium.clocks.catalogue import Citation

_PAPERS = [
    Citation(
        "bell2002",
        "Bell, Robert M. and McCaffrey, Daniel F.",
        "2002",
        "Bias reduction in standard errors for linear regression with multi-stage samples",
        "Survey Methodology",
        "",
    ),
    Citation(
        "cox1972",
        "Cox, David R.",
        "1972",
        "Regression models and life-tables",
        "Journal of the Royal Statistical Society B",
        "10.1111/j.2517-6161.1972.tb00899.x",
    ),
    Citation(
        "holm1979",
        "Holm, Sture",
        "1979",
        "A simple sequentially rejective multiple test procedure",
        "Scandinavian Journal of Statistics",
        "",
    ),
    Citation(
        "houseman2012",
        "Houseman, Eugene Andres and others",
        "2012",
        "DNA methylation arrays as surrogate measures of cell mixture distribution",
        "BMC Bioinformatics",
        "10.1186/1471-2105-13-86",
    ),
    Citation(
        "mackinnon1985",
        "MacKinnon, James G. and White, Halbert",
        "1985",
        "Some heteroskedasticity-consistent covariance matrix estimators with improved finite "
        "sample properties",
        "Journal of Econometrics",
        "10.1016/0304-4076(85)90158-7",
    ),
    Citation(
        "reinius2012",
        "Reinius, Lovisa E. and others",
        "2012",
        "Differential DNA methylation in purified human blood cells: implications for cell "
        "lineage and studies on disease susceptibility",
        "PLoS ONE",
        "10.1371/journal.pone.0041361",
    ),
    Citation(
        "salas2018",
        "Salas, Lucas A. and others",
        "2018",
        "An optimized library for reference-based deconvolution of whole-blood biospecimens "
        "assayed using the Illumina HumanMethylationEPIC BeadArray",
        "Genome Biology",
        "10.1186/s13059-018-1448-7",
    ),
    Citation(
        "shrout1979",
        "Shrout, Patrick E. and Fleiss, Joseph L.",
        "1979",
        "Intraclass correlations: uses in assessing rater reliability",
        "Psychological Bulletin",
        "10.1037/0033-2909.86.2.420",
    ),
    Citation(
        "triche2013",
        "Triche, Timothy J. and others",
        "2013",
        "Low-level processing of Illumina Infinium DNA Methylation BeadArrays",
        "Nucleic Acids Research",
        "10.1093/nar/gkt090",
    ),
    Citation(
        "wang2021",
        "Wang, Yucheng and others",
        "2021",
        "DNA methylation-based sex classifier to predict sex and identify sex chromosome "
        "aneuploidy",
        "BMC Genomics",
        "10.1186/s12864-021-07675-2",
    ),
]
PAPERS = {paper.key: paper for paper in _PAPERS}
