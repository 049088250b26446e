# Run `Rscript robust.R` in this folder, after moderators.R and survival/make.R, whose simulated
# people it reads. It writes the default method's results to robust_fits.csv.
library(splines); library(sandwich); library(clubSandwich); library(survival)
people <- read.csv("moderators_people.csv")
people$smoking <- relevel(factor(people$smoking), "never")
fit <- lm(state ~ dose + smoking + sex + ns(age, df = 4), people)
robust <- function(cluster) coef_test(fit, "CR3", cluster = cluster, test = "Satterthwaite")[2:4, ]
alone <- robust(seq_len(nrow(people)))
family <- robust(people$family)
versions <- sapply(c("sandwich", "clubSandwich"), function(name) paste(name, packageVersion(name)))
write.csv(data.frame(
  estimate = coef(fit)[2:4], error = sqrt(diag(vcovHC(fit, "HC3")))[2:4],
  df = alone$df_Satt, p = alone$p_Satt,
  cluster_error = family$SE, cluster_df = family$df_Satt, cluster_p = family$p_Satt,
  version = paste(c(R.version.string, versions), collapse = "; ")
), "robust_fits.csv")
write.csv(
  data.frame(residual = resid(lm(state ~ ns(age, df = 4), people))),
  "robust_residuals.csv", row.names = FALSE
)

# 500 people from birth onwards get 7 degrees of freedom, and the logarithm of age.
i <- 1:500
lifespan <- data.frame(age = 90 * (i / 500)^2, dose = i %% 7)
lifespan$state <- 10 * sqrt(lifespan$age) + 0.1 * lifespan$dose + (1 + i / 100) * sin(i^2)
wide <- lm(state ~ dose + log1p(age) + ns(age, df = 7), lifespan)
found <- coef_test(wide, "CR3", cluster = i, test = "Satterthwaite")[2, ]
write.csv(data.frame(estimate = found$beta, error = found$SE, p = found$p_Satt), "robust_lifespan.csv")

followed <- read.csv("survival/people.csv")
followed$pair <- (seq_len(nrow(followed)) - 1) %/% 2
cox <- coxph(Surv(years, died) ~ age + score, followed, cluster = pair)
write.csv(data.frame(coef = coef(cox), se = sqrt(diag(vcov(cox)))), "robust_cox.csv")
