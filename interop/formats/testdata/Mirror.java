import java.io.*;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.SequenceFileRecordReader;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;

/**
 * Reads the files named on the command line as Hadoop does. For each it writes FILE.seen, which
 * says what it found, and a copy by Hadoop's own writers in the folder "copy" beside it.
 */
public class Mirror {
  static final Configuration CONF = new Configuration();
  static final int SPLIT = 50_000;
  static final int PARTS = 7;

  /** A Writable of the user's own. */
  public static class Visit implements Writable {
    String page;
    long millis;

    public void write(DataOutput out) throws IOException {
      Text.writeString(out, page);
      WritableUtils.writeVLong(out, millis);
    }

    public void readFields(DataInput in) throws IOException {
      page = Text.readString(in);
      millis = WritableUtils.readVLong(in);
    }

    public String toString() {
      return page + "@" + millis;
    }
  }

  public static void main(String[] names) throws Exception {
    FileSystem fs = FileSystem.getLocal(CONF).getRaw();
    for (String name : names) {
      Path path = new Path(name);
      Path copy = new Path(path.getParent(), "copy/" + path.getName());
      CompressionCodec codec = new CompressionCodecFactory(CONF).getCodec(path);
      if (codec == null) {
        mirrorSequenceFile(fs, path, copy);
        continue;
      }
      try (InputStream in = codec.createInputStream(fs.open(path));
          OutputStream out = codec.createOutputStream(fs.create(copy))) {
        byte[] text = in.readAllBytes();
        Files.write(new File(name + ".seen").toPath(), text);
        out.write(text, 0, 1000);
        out.write(text, 1000, text.length - 1000); // one large write makes a block of several chunks
      }
    }
  }

  static void mirrorSequenceFile(FileSystem fs, Path path, Path copy) throws IOException {
    try (SequenceFile.Reader head = new SequenceFile.Reader(CONF, SequenceFile.Reader.file(path));
        PrintWriter seen = new PrintWriter(path + ".seen", "UTF-8");
        SequenceFile.Writer writer =
            SequenceFile.createWriter(
                CONF,
                SequenceFile.Writer.file(copy),
                SequenceFile.Writer.keyClass(head.getKeyClass()),
                SequenceFile.Writer.valueClass(head.getValueClass()),
                SequenceFile.Writer.metadata(metadata()),
                SequenceFile.Writer.compression(head.getCompressionType(), head.getCompressionCodec()))) {
      String suffix = head.isCompressed() ? head.getCompressionCodec().getDefaultExtension() : "";
      seen.printf(
          "%s%s %s %s\n",
          head.getCompressionType(),
          suffix,
          head.getKeyClass().getSimpleName(),
          head.getValueClass().getSimpleName());
      for (long at = 0, size = fs.getFileStatus(path).getLen(); at < size; at += SPLIT) {
        FileSplit split = new FileSplit(path, at, Math.min(SPLIT, size - at), new String[0]);
        try (SequenceFileRecordReader<Object, Object> reader = new SequenceFileRecordReader<>(CONF, split)) {
          Object key = reader.createKey();
          Object value = reader.createValue();
          while (reader.next(key, value)) {
            int part = new HashPartitioner<>().getPartition(key, value, PARTS);
            seen.print(part + "\t" + key + "\t" + value + "\n");
            writer.append(key, value);
          }
        }
      }
    }
  }

  static SequenceFile.Metadata metadata() {
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("written by"), new Text("Hadoop"));
    return metadata;
  }
}
