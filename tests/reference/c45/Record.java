import java.io.*;
import java.util.*;
import weka.classifiers.*;
import weka.core.*;

/** Reads lines of "spec TAB file". Prints the options, the model, and its probabilities in three folds. */
public class Record {
  public static void main(String[] arguments) throws Exception {
    PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, "UTF-8");
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); out.print("\0")) {
      String[] parts = lines.nextLine().split("\t"), options = Utils.splitOptions(parts[0]);
      Instances data = new Instances(new BufferedReader(new FileReader(parts[1])));
      data.setClassIndex(data.numAttributes() - 1);
      Classifier model = AbstractClassifier.forName(options[0], Arrays.copyOfRange(options, 1, options.length));
      model.buildClassifier(data);
      out.print(Utils.joinOptions(((OptionHandler) model).getOptions()) + "\f" + model + "\f");
      for (int fold = 0; fold < 3; fold++) {
        model.buildClassifier(data.trainCV(3, fold));
        for (Instance row : data.testCV(3, fold)) out.println(Arrays.toString(model.distributionForInstance(row)));
      }
    }
    out.flush();
  }
}
