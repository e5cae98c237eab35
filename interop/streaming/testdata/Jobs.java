import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/**
 * Writes two SequenceFiles, then runs the streaming jobs that a file lists and prints the exit code
 * of each. In the file a byte 0 ends an argument and a byte 1 a job.
 */
public class Jobs {
  public static void main(String[] args) throws Exception {
    write("text.seq", Text.class, Text.class, i -> new Writable[] {new Text("k" + i * 7 % 50), new Text("v\t" + i)});
    write("typed.seq", IntWritable.class, BytesWritable.class,
        i -> new Writable[] {new IntWritable(100 - i), new BytesWritable(("b" + i).getBytes())});
    for (String job : Files.readString(Path.of(args[0])).split("\1")) {
      FileSystem.closeAll(); // a cached one would keep an earlier job's block size
      System.out.println("exit " + ToolRunner.run(new StreamJob(), job.split("\0")));
    }
    System.exit(0);
  }

  static void write(String name, Class<?> key, Class<?> value, IntFunction<Writable[]> record)
      throws Exception {
    try (SequenceFile.Writer writer = SequenceFile.createWriter(new Configuration(),
        SequenceFile.Writer.file(new org.apache.hadoop.fs.Path(name)),
        SequenceFile.Writer.keyClass(key), SequenceFile.Writer.valueClass(value))) {
      for (int i = 0; i < 12000; i++) {
        Writable[] pair = record.apply(i);
        writer.append(pair[0], pair[1]);
      }
    }
  }
}
