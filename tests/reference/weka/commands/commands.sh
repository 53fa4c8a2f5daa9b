# Commands as people write them for Weka. Each paragraph runs in a fresh folder that holds the files of
# this folder, ../edge and datasets/. Weka 3.9.7's outputs are in outputs.json.

java weka.classifiers.rules.ZeroR -t weather.nominal.arff

java weka.classifiers.rules.OneR -t weather.numeric.arff -B 3

java -Xmx1g weka.classifiers.bayes.NaiveBayes -t iris.arff

java weka.classifiers.functions.Logistic -t diabetes.arff

java weka.classifiers.functions.Logistic -R 1 -t credit-g.arff -o -v

java weka.classifiers.functions.Logistic -R 1 -M -1 -num-decimal-places 4 -t iris.arff -o -x 5 -s 42

java weka.Run -no-scan weka.classifiers.bayes.NaiveBayes -t vote.arff -o -k

java weka.classifiers.bayes.NaiveBayes -t soybean.arff -o -v

java weka.classifiers.bayes.NaiveBayes -t glass.arff -o -v -x 3 -do-not-output-per-class-statistics

java weka.classifiers.bayes.NaiveBayes -t many.arff -o -v -x 4

java weka.classifiers.rules.OneR -t segment-challenge.arff -T segment-test.arff -o

java weka.classifiers.bayes.NaiveBayes -t diabetes.arff -split-percentage 66 -o -v

java weka.classifiers.bayes.NaiveBayes -t diabetes.arff -split-percentage 80 -preserve-order -o -v

java weka.classifiers.rules.OneR -t contact-lenses.arff -no-cv

java weka.classifiers.rules.OneR -t weather.nominal.arff -no-cv -v

java weka.classifiers.bayes.NaiveBayes -t weather.nominal.arff -c first -x 14 -o -v

java weka.classifiers.bayes.NaiveBayes -t breast-cancer.arff -c 9 -o -v -do-not-output-per-class-statistics

java weka.classifiers.rules.ZeroR -t cpu.arff

java weka.classifiers.rules.ZeroR -t cpu.arff -split-percentage 95 -p 1,3

java weka.classifiers.rules.ZeroR -t cpu.arff -c 4 -split-percentage 95 -s 2 -classifications weka.classifiers.evaluation.output.prediction.CSV

java weka.classifiers.bayes.NaiveBayes -t credit-g.arff -m two.cost -o -v

java weka.classifiers.bayes.NaiveBayes -t iris.arff -m three.cost -k -o

java weka.classifiers.bayes.NaiveBayes -t edge.arff -no-cv -o -k -do-not-output-per-class-statistics

java weka.classifiers.bayes.NaiveBayes -t edge.arff -x 3 -o -v -do-not-output-per-class-statistics

java weka.classifiers.bayes.NaiveBayes -t labor.arff -o -v -toggle "Coverage,Region size,Kappa,MCC"

java weka.classifiers.rules.OneR -t weather.nominal.arff -x 2 -o -v -output-models-for-training-splits

java weka.classifiers.rules.OneR -t weather.nominal.arff -split-percentage 70 -v -output-models-for-training-splits

java weka.classifiers.bayes.NaiveBayes -t weather.numeric.arff -r

java weka.classifiers.bayes.NaiveBayes -t weather.numeric.arff -p 0

java weka.classifiers.bayes.NaiveBayes -t contact-lenses.arff -x 4 -p first-2,4 -distribution

java weka.classifiers.bayes.NaiveBayes -t edge.arff -T edge-test.arff -p 7,1,10 -distribution

java weka.classifiers.rules.ZeroR -t awkward.arff -no-cv -p first-last

java weka.classifiers.rules.OneR -t weather.nominal.arff -split-percentage 50 -p 0 -m two.cost

java weka.classifiers.bayes.NaiveBayes -t weather.numeric.arff -classifications "weka.classifiers.evaluation.output.prediction.CSV -p first-last -distribution -decimals 5"

java weka.classifiers.rules.ZeroR -t awkward.arff -T awkward.arff -classifications "weka.classifiers.evaluation.output.prediction.CSV -use-tab -p 1-3"

java weka.classifiers.bayes.NaiveBayes -t weather.numeric.arff -no-cv -classifications "weka.classifiers.evaluation.output.prediction.PlainText -decimals 6 -p 2"

java weka.classifiers.rules.OneR -t weather.nominal.arff -classifications "weka.classifiers.evaluation.output.prediction.CSV -file listed.txt -suppress"

java weka.classifiers.bayes.NaiveBayes -t weather.numeric.arff -o -v -threshold-file curve.arff

java weka.classifiers.bayes.NaiveBayes -t contact-lenses.arff -no-cv -o -threshold-file curve.arff -threshold-label hard

java weka.classifiers.bayes.NaiveBayes -t segment-challenge.arff -no-cv -o -v -d bayes.model
java weka.classifiers.bayes.NaiveBayes -l bayes.model -T segment-test.arff -o

java weka.classifiers.rules.OneR -t weather.numeric.arff -d rule.model -o -v
java weka.classifiers.rules.OneR -l rule.model -T weather.numeric.arff
java weka.classifiers.rules.OneR -l rule.model -T weather.numeric.arff -p 1

java weka.classifiers.meta.FilteredClassifier -t diabetes.arff -o -v -F "weka.filters.unsupervised.attribute.Discretize -B 5 -F" -W weka.classifiers.bayes.NaiveBayes

java weka.classifiers.meta.FilteredClassifier -t ionosphere.arff -o -v -F "weka.filters.unsupervised.attribute.Remove -R 1-10" -W weka.classifiers.functions.Logistic -- -R 1

java weka.classifiers.meta.FilteredClassifier -t labor.arff -o -v -F "weka.filters.MultiFilter -F weka.filters.unsupervised.attribute.ReplaceMissingValues -F \"weka.filters.unsupervised.attribute.Remove -V -R 1-5,last\"" -W weka.classifiers.rules.OneR -- -B 4

java weka.classifiers.meta.FilteredClassifier -t messages.arff -x 4 -p 1 -F weka.filters.unsupervised.attribute.StringToWordVector -W weka.classifiers.functions.Logistic -- -R 1

java weka.classifiers.meta.CostSensitiveClassifier -t credit-g.arff -o -v -m two.cost -cost-matrix "[0 1; 5 0]" -M -W weka.classifiers.bayes.NaiveBayes

java weka.classifiers.meta.CostSensitiveClassifier -t diabetes.arff -o -v -C two.cost -W weka.classifiers.meta.FilteredClassifier -- -F weka.filters.unsupervised.attribute.Normalize -W weka.classifiers.functions.Logistic -- -R 1

java weka.filters.unsupervised.attribute.Standardize -i weather.numeric.arff -c last

java weka.filters.unsupervised.attribute.Normalize -S 2 -T -1 -i weather.numeric.arff -o out.arff -decimal 2

java weka.filters.unsupervised.attribute.Remove -R 1-2 -i weather.numeric.arff

java weka.filters.unsupervised.attribute.Remove -V -R 3,1,last -i contact-lenses.arff -o out.arff

java weka.filters.unsupervised.attribute.NominalToBinary -i contact-lenses.arff -c last

java weka.filters.unsupervised.attribute.NumericToNominal -R 2 -i weather.numeric.arff

java weka.filters.supervised.attribute.Discretize -i labor.arff -o out.arff -c last

java weka.filters.supervised.instance.Resample -B 1 -Z 50 -S 3 -i contact-lenses.arff -c last

java weka.filters.unsupervised.attribute.Standardize -b -i edge.arff -o train.arff -r edge-test.arff -s test.arff -c last

java weka.filters.unsupervised.attribute.StringToWordVector -i messages.arff -o words.arff -c last
java weka.classifiers.bayes.NaiveBayes -t words.arff -c first -x 2 -o -v

java weka.filters.unsupervised.attribute.ReplaceMissingValues -i labor.arff -c last | java weka.filters.unsupervised.attribute.Remove -R 4-15 | java weka.filters.unsupervised.attribute.Discretize -B 3 -o out.arff
java weka.classifiers.rules.OneR -t out.arff -v

java weka.classifiers.meta.FilteredClassifier -t weather.nominal.arff -W weka.classifiers.rules.OneR -F "weka.filters.unsupervised.attribute.Remove -R 1" -no-cv -v -- -B 2

java weka.classifiers.functions.Logistic -R 1 -t weather.numeric.arff -num-decimal-places 2 -no-cv -v

java weka.classifiers.rules.OneR -B 6 -batch-size 100 -t weather.numeric.arff -force-batch-training -o -v

java weka.core.converters.CSVSaver -i weather.numeric.arff -o weather.csv

java weka.core.converters.CSVLoader pets.csv

java weka.core.converters.ArffSaver -i weather.numeric.arff -o copy.arff
