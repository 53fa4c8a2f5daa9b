import java.io.*;
import java.util.*;
import weka.classifiers.Classifier;
import weka.core.*;
import weka.filters.Filter;

/** Reads lines of "spec TAB training file TAB test file", and prints what Weka makes of each. */
public class Record {
  static Instances read(String path) throws Exception {
    Instances data = new Instances(new BufferedReader(new FileReader(path)));
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  static void print(Instances data) {
    System.out.print(new Instances(data, 0));
    for (Instance row : data) System.out.println(row.toStringMaxDecimalDigits(14));
    System.out.print("\f");
  }

  public static void main(String[] arguments) throws Exception {
    for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); System.out.print("\0")) {
      String[] parts = lines.nextLine().split("\t"), options = Utils.splitOptions(parts[0]);
      String name = options[0];
      options[0] = "";
      Object scheme = Utils.forName(Object.class, name, options);
      System.out.print(Utils.joinOptions(((OptionHandler) scheme).getOptions()) + "\f");
      Instances train = read(parts[1]), test = read(parts[2]);
      if (scheme instanceof Filter filter) {
        filter.setInputFormat(train);
        print(Filter.useFilter(train, filter));
        print(Filter.useFilter(test, filter));
      } else if (scheme instanceof Classifier classifier) {
        classifier.buildClassifier(train);
        System.out.print(classifier + "\f");
        for (Instance row : test) System.out.println(Arrays.toString(classifier.distributionForInstance(row)));
      }
    }
  }
}
