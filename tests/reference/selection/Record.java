import java.io.*;
import weka.attributeSelection.*;
import weka.core.*;

/** Reads one command of attribute selection per line, and prints its report and every attribute's merit. */
public class Record {
  public static void main(String[] arguments) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      StringBuilder result = new StringBuilder();
      try {
        String[] tokens = Utils.splitOptions(line);
        ASEvaluation evaluator = ASEvaluation.forName(tokens[0], null);
        tokens[0] = "";
        Instances data = new Instances(new BufferedReader(new FileReader(Utils.getOption('i', tokens))));
        result.append(AttributeSelection.SelectAttributes(evaluator, tokens, data)).append('\f');
        if (evaluator instanceof AttributeEvaluator) {
          evaluator.buildEvaluator(data);
          for (int at = 0; at < data.numAttributes(); at++) {
            double merit = at == data.classIndex() ? 0 : ((AttributeEvaluator) evaluator).evaluateAttribute(at);
            result.append(merit).append(' ');
          }
        }
      } catch (Exception error) {
        result = new StringBuilder("ERROR " + error + '\f');
      }
      System.out.print(result + "\u001e");
    }
  }
}
