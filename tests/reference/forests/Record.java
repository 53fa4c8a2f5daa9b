import java.io.*;
import java.util.*;
import weka.classifiers.Classifier;
import weka.core.*;

/** Reads lines of "spec TAB file TAB folds", and prints the model and its cross-validated predictions. */
public class Record {
  static Classifier built(String spec, Instances data) throws Exception {
    String[] options = Utils.splitOptions(spec);
    String name = options[0].contains(".") ? options[0] : "weka.classifiers.trees." + options[0];
    options[0] = "";
    Classifier classifier = (Classifier) Utils.forName(Classifier.class, name, options);
    classifier.buildClassifier(data);
    return classifier;
  }

  static String run(String spec, String path, int folds) throws Exception {
    Instances data = new Instances(new BufferedReader(new FileReader(path)));
    data.setClassIndex(data.numAttributes() - 1);
    StringBuilder text = new StringBuilder(built(spec, data) + "\f");
    Random random = new Random(1);
    data.randomize(random);
    if (data.classAttribute().isNominal()) data.stratify(folds);
    for (int fold = 0; fold < folds; fold++) {
      Classifier classifier = built(spec, data.trainCV(folds, fold, random));
      for (Instance row : data.testCV(folds, fold))
        text.append(Arrays.toString(classifier.distributionForInstance(row))).append("\n");
    }
    return text.toString();
  }

  public static void main(String[] arguments) {
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); System.out.print("\0")) {
      String[] parts = lines.nextLine().split("\t");
      try {
        System.out.print(run(parts[0], parts[1], Integer.parseInt(parts[2])));
      } catch (Exception failure) {
        System.out.print(failure + "\f");
      }
    }
  }
}
