import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * The workloads as MapReduce jobs: {@code Jobs JOB INPUT... OUTPUT}. They parse bytes in place,
 * reuse their writables, compare keys without decoding them, and combine where they can.
 */
public class Jobs extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Jobs(), args));
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), args[0]);
    for (int i = 1; i < args.length - 1; i++) {
      FileInputFormat.addInputPath(job, new Path(args[i]));
    }
    FileOutputFormat.setOutputPath(job, new Path(args[args.length - 1]));
    job.setOutputKeyClass(Text.class);
    switch (args[0]) {
      case "maxtemp" -> {
        set(job, ReadTemperature.class, IntWritable.class, Highest.class);
        job.setCombinerClass(Highest.class);
      }
      case "wordcount" -> {
        set(job, SplitWords.class, IntWritable.class, IntSumReducer.class);
        job.setCombinerClass(IntSumReducer.class);
      }
      case "stations" -> {
        set(job, ReadStation.class, Summary.class, Summarise.class);
        job.setCombinerClass(Summarise.class);
      }
      case "sort" -> set(job, LineAsKey.class, NullWritable.class, Reducer.class);
      case "join" -> {
        set(job, TagSide.class, Text.class, Join.class);
        job.setGroupingComparatorClass(IgnoreTag.class);
        job.getConfiguration().set("left", new Path(args[1]).getName());
      }
      case "sessions" -> set(job, ReadClick.class, LongWritable.class, Sessions.class);
      default -> throw new IllegalArgumentException("no job " + args[0]);
    }
    return job.waitForCompletion(false) ? 0 : 1;
  }

  @SuppressWarnings("rawtypes")
  static void set(
      Job job, Class<? extends Mapper> mapper, Class<?> value, Class<? extends Reducer> reducer) {
    job.setMapperClass(mapper);
    job.setMapOutputValueClass(value);
    job.setReducerClass(reducer);
  }

  /** Returns the position of the first c in line from a position on, or the line's length. */
  static int find(Text line, char c, int from) {
    byte[] bytes = line.getBytes();
    while (from < line.getLength() && bytes[from] != c) {
      from++;
    }
    return from;
  }

  /** Reads a signed number as a whole one, passing over a decimal point. */
  static long number(Text line, int from, int to) {
    byte[] bytes = line.getBytes();
    long n = 0;
    for (int i = from; i < to; i++) {
      if (bytes[i] >= '0') {
        n = 10 * n + bytes[i] - '0';
      }
    }
    return bytes[from] == '-' ? -n : n;
  }

  static class ReadTemperature extends Mapper<LongWritable, Text, Text, IntWritable> {
    final Text year = new Text();
    final IntWritable tenths = new IntWritable();

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      tenths.set((int) number(line, 87, 92));
      if (tenths.get() != 9999 && "01459".indexOf(line.getBytes()[92]) >= 0) {
        year.set(line.getBytes(), 15, 4);
        out.write(year, tenths);
      }
    }
  }

  static class Highest extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text year, Iterable<IntWritable> readings, Context out)
        throws IOException, InterruptedException {
      int high = Integer.MIN_VALUE;
      for (IntWritable tenths : readings) {
        high = Math.max(high, tenths.get());
      }
      out.write(year, new IntWritable(high));
    }
  }

  static class SplitWords extends Mapper<LongWritable, Text, Text, IntWritable> {
    final Text word = new Text();
    final IntWritable one = new IntWritable(1);

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      for (int start = 0, end; start < line.getLength(); start = end + 1) {
        end = find(line, ' ', start);
        word.set(line.getBytes(), start, end - start);
        out.write(word, one);
      }
    }
  }

  /** Readings in tenths of a degree. */
  static class Summary implements Writable {
    long low;
    long high;
    long sum;
    long count;

    void set(long low, long high, long sum, long count) {
      this.low = low;
      this.high = high;
      this.sum = sum;
      this.count = count;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      WritableUtils.writeVLong(out, low);
      WritableUtils.writeVLong(out, high);
      WritableUtils.writeVLong(out, sum);
      WritableUtils.writeVLong(out, count);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      low = WritableUtils.readVLong(in);
      high = WritableUtils.readVLong(in);
      sum = WritableUtils.readVLong(in);
      count = WritableUtils.readVLong(in);
    }

    @Override
    public String toString() {
      return degrees(low) + "\t" + degrees(Math.round((double) sum / count)) + "\t" + degrees(high);
    }

    static BigDecimal degrees(long tenths) {
      return BigDecimal.valueOf(tenths, 1);
    }
  }

  static class ReadStation extends Mapper<LongWritable, Text, Text, Summary> {
    final Text name = new Text();
    final Summary reading = new Summary();

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      int end = find(line, ';', 0);
      long tenths = number(line, end + 1, line.getLength());
      name.set(line.getBytes(), 0, end);
      reading.set(tenths, tenths, tenths, 1);
      out.write(name, reading);
    }
  }

  static class Summarise extends Reducer<Text, Summary, Text, Summary> {
    final Summary all = new Summary();

    @Override
    protected void reduce(Text name, Iterable<Summary> summaries, Context out)
        throws IOException, InterruptedException {
      all.set(Long.MAX_VALUE, Long.MIN_VALUE, 0, 0);
      for (Summary s : summaries) {
        all.set(
            Math.min(all.low, s.low),
            Math.max(all.high, s.high),
            all.sum + s.sum,
            all.count + s.count);
      }
      out.write(name, all);
    }
  }

  static class LineAsKey extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      out.write(line, NullWritable.get());
    }
  }

  /** A join key ends in a tag that sorts its rows: a zero, the side, and the line's offset. */
  static final int TAG = 8;

  static class TagSide extends Mapper<LongWritable, Text, Text, Text> {
    final Text key = new Text();
    final Text rest = new Text();
    final byte[] tag = new byte[TAG];

    @Override
    protected void setup(Context task) {
      String file = ((FileSplit) task.getInputSplit()).getPath().getName();
      tag[1] = (byte) (file.equals(task.getConfiguration().get("left")) ? 0 : 1);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      for (int i = 2; i < TAG; i++) {
        tag[i] = (byte) (offset.get() >>> 8 * (TAG - 1 - i));
      }
      int end = find(line, '\t', 0);
      key.set(line.getBytes(), 0, end);
      key.append(tag, 0, TAG);
      rest.set(line.getBytes(), end + 1, line.getLength() - end - 1);
      out.write(key, rest);
    }
  }

  static class IgnoreTag extends Text.Comparator {
    @Override
    public int compare(byte[] a, int startA, int lengthA, byte[] b, int startB, int lengthB) {
      return super.compare(a, startA, lengthA - TAG, b, startB, lengthB - TAG);
    }
  }

  /** Like the other peers' joins, this one knows that no two left rows share a key. */
  static class Join extends Reducer<Text, Text, Text, Text> {
    final Text left = new Text();
    final byte[] tab = {'\t'};

    @Override
    protected void reduce(Text key, Iterable<Text> rests, Context out)
        throws IOException, InterruptedException {
      left.clear();
      for (Text rest : rests) {
        int end = key.getLength() - TAG;
        if (key.getBytes()[end + 1] == 0) {
          left.set(key.getBytes(), 0, end);
          left.append(tab, 0, 1);
          left.append(rest.getBytes(), 0, rest.getLength());
        } else if (left.getLength() > 0) {
          out.write(left, rest);
        }
      }
    }
  }

  static class ReadClick extends Mapper<LongWritable, Text, Text, LongWritable> {
    final Text user = new Text();
    final LongWritable unix = new LongWritable();

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      int end = find(line, '\t', 0);
      user.set(line.getBytes(), 0, end);
      unix.set(number(line, end + 1, find(line, '\t', end + 1)));
      out.write(user, unix);
    }
  }

  static class Sessions extends Reducer<Text, LongWritable, Text, String> {
    long[] times = new long[64];

    @Override
    protected void reduce(Text user, Iterable<LongWritable> clicks, Context out)
        throws IOException, InterruptedException {
      int n = 0;
      for (LongWritable unix : clicks) {
        if (n == times.length) {
          times = Arrays.copyOf(times, 2 * n);
        }
        times[n++] = unix.get();
      }
      Arrays.sort(times, 0, n);
      for (int first = 0, i = 0; i < n; i++) {
        if (i + 1 == n || times[i + 1] - times[i] > 1800) {
          out.write(user, times[first] + "\t" + times[i] + "\t" + (i + 1 - first));
          first = i + 1;
        }
      }
    }
  }
}
