import java.io.*;
import java.util.*;
import weka.classifiers.*;
import weka.core.*;
import weka.core.converters.ConverterUtils.DataSource;

/** Reads lines of "spec TAB training file TAB test file", and prints each model and its predictions. */
public class Record {
  static Instances read(String path) throws Exception {
    Instances data = DataSource.read(path);
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  static String run(String[] spec, Instances train, Instances test) throws Exception {
    Classifier model = AbstractClassifier.forName(spec[0], Arrays.copyOfRange(spec, 1, spec.length));
    if (model instanceof UpdateableClassifier updateable) {
      model.buildClassifier(new Instances(train, 0));
      for (Instance row : train) updateable.updateClassifier(row);
    } else {
      model.buildClassifier(train);
    }
    List<String> predictions = new ArrayList<>();
    for (Instance row : test) predictions.add(Arrays.toString(model.distributionForInstance(row)));
    return model + "\f" + predictions;
  }

  public static void main(String[] arguments) throws Exception {
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); System.out.print("\0")) {
      String[] parts = lines.nextLine().split("\t");
      try {
        System.out.print(run(Utils.splitOptions(parts[0]), read(parts[1]), read(parts[2])));
      } catch (Exception refusal) {
        System.out.print(refusal + "\fnull");
      }
    }
  }
}
