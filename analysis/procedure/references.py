"""The sources of the methods that camstudy describes, by the citation that stands in its text."""

from collections.abc import Iterable

REFERENCES = {
    "Barr et al., 2013": "Barr, D. J., Levy, R., Scheepers, C., & Tily, H. J. (2013). Random "
    "effects structure for confirmatory hypothesis testing: Keep it maximal. Journal of Memory "
    "and Language, 68(3), 255–278.",
    "Bradley & Terry, 1952": "Bradley, R. A., & Terry, M. E. (1952). Rank analysis of incomplete "
    "block designs: I. The method of paired comparisons. Biometrika, 39(3/4), 324–345.",
    "Cameron et al., 2011": "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust "
    "inference with multiway clustering. Journal of Business & Economic Statistics, 29(2), "
    "238–249.",
    "Clark, 1973": "Clark, H. H. (1973). The language-as-fixed-effect fallacy: A critique of "
    "language statistics in psychological research. Journal of Verbal Learning and Verbal "
    "Behavior, 12(4), 335–359.",
    "Clopper & Pearson, 1934": "Clopper, C. J., & Pearson, E. S. (1934). The use of confidence or "
    "fiducial limits illustrated in the case of the binomial. Biometrika, 26(4), 404–413.",
    "Cronbach, 1951": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of "
    "tests. Psychometrika, 16(3), 297–334.",
    "Friedman, 1937": "Friedman, M. (1937). The use of ranks to avoid the assumption of normality "
    "implicit in the analysis of variance. Journal of the American Statistical Association, "
    "32(200), 675–701.",
    "Greenhouse & Geisser, 1959": "Greenhouse, S. W., & Geisser, S. (1959). On methods in the "
    "analysis of profile data. Psychometrika, 24(2), 95–112.",
    "Hautus, 1995": "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing "
    "effects on estimated values of d′. Behavior Research Methods, Instruments, & Computers, "
    "27(1), 46–51.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    "Huynh & Feldt, 1976": "Huynh, H., & Feldt, L. S. (1976). Estimation of the Box correction for "
    "degrees of freedom from sample data in randomized block and split-plot designs. Journal of "
    "Educational Statistics, 1(1), 69–82.",
    "Lakens, 2022": "Lakens, D. (2022). Sample size justification. Collabra: Psychology, 8(1), "
    "33267.",
    "Levitt, 1971": "Levitt, H. (1971). Transformed up-down methods in psychoacoustics. The "
    "Journal of the Acoustical Society of America, 49(2B), 467–477.",
    "Liang & Zeger, 1986": "Liang, K.-Y., & Zeger, S. L. (1986). Longitudinal data analysis using "
    "generalized linear models. Biometrika, 73(1), 13–22.",
    "Mancl & DeRouen, 2001": "Mancl, L. A., & DeRouen, T. A. (2001). A covariance estimator for "
    "GEE with improved small-sample properties. Biometrics, 57(1), 126–134.",
    "McCullagh, 1980": "McCullagh, P. (1980). Regression models for ordinal data. Journal of the "
    "Royal Statistical Society: Series B, 42(2), 109–142.",
    "Peirce et al., 2019": "Peirce, J., Gray, J. R., Simpson, S., MacAskill, M., Höchenberger, R., "
    "Sogo, H., Kastman, E., & Lindeløv, J. K. (2019). PsychoPy2: Experiments in behavior made "
    "easy. Behavior Research Methods, 51(1), 195–203.",
    "Rouder et al., 2009": "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G. "
    "(2009). Bayesian t tests for accepting and rejecting the null hypothesis. Psychonomic "
    "Bulletin & Review, 16(2), 225–237.",
    "Satterthwaite, 1946": "Satterthwaite, F. E. (1946). An approximate distribution of estimates "
    "of variance components. Biometrics Bulletin, 2(6), 110–114.",
    "Schuirmann, 1987": "Schuirmann, D. J. (1987). A comparison of the two one-sided tests "
    "procedure and the power approach for assessing the equivalence of average bioavailability. "
    "Journal of Pharmacokinetics and Biopharmaceutics, 15(6), 657–680.",
    "Thurstone, 1927": "Thurstone, L. L. (1927). A law of comparative judgment. Psychological "
    "Review, 34(4), 273–286.",
    "Watson, 2017": "Watson, A. B. (2017). QUEST+: A general multidimensional Bayesian adaptive "
    "psychometric method. Journal of Vision, 17(3), 10.",
    "Welch, 1947": "Welch, B. L. (1947). The generalization of “Student's” problem when several "
    "different population variances are involved. Biometrika, 34(1/2), 28–35.",
    "Wichmann & Hill, 2001": "Wichmann, F. A., & Hill, N. J. (2001). The psychometric function: I. "
    "Fitting, sampling, and goodness of fit. Perception & Psychophysics, 63(8), 1293–1313.",
    "Wilcoxon, 1945": "Wilcoxon, F. (1945). Individual comparisons by ranking methods. Biometrics "
    "Bulletin, 1(6), 80–83.",
    "Williams, 1949": "Williams, E. J. (1949). Experimental designs balanced for the estimation of "
    "residual effects of treatments. Australian Journal of Scientific Research, Series A, 2(2), "
    "149–168.",
    "Wobbrock et al., 2011": "Wobbrock, J. O., Findlater, L., Gergle, D., & Higgins, J. J. (2011). "
    "The aligned rank transform for nonparametric factorial analyses using only ANOVA procedures. "
    "Proceedings of the SIGCHI Conference on Human Factors in Computing Systems, 143–146.",
}


def references_in(paragraphs: Iterable[str]) -> list[str]:
    """The full reference of each known source that the text cites, in alphabetical order."""
    text = " ".join(paragraphs)
    return sorted(full for citation, full in REFERENCES.items() if f"({citation})" in text)
