import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Cluster PORT CONF_DIR runs HDFS in the working folder, until it is killed or its parent ends. */
public class Cluster {
  public static void main(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    conf.setLong("dfs.blocksize", 1 << 20);
    conf.setInt("dfs.replication", 1);
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File("data").getAbsoluteFile())
            .nameNodePort(Integer.parseInt(args[0]))
            .build();
    cluster.waitActive();
    cluster.getFileSystem().mkdirs(new Path("/faro"));

    String address = "127.0.0.1:" + args[0];
    Configuration client = new Configuration(false);
    client.set("fs.defaultFS", "hdfs://" + address);
    client.set("dfs.nameservices", "mini");
    client.set("dfs.namenode.rpc-address.mini", address);
    try (OutputStream out = new FileOutputStream(new File(args[1], "core-site.xml"))) {
      client.writeXml(out);
    }
    new File(args[1], "ready").createNewFile();
    ProcessHandle.current().parent().orElseThrow().onExit().join();
    Runtime.getRuntime().halt(0);
  }
}
