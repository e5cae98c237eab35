import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** Yarn CONF_DIR runs YARN in the working folder, until it is killed or its parent ends. */
public class Yarn {
  public static void main(String[] args) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, e) -> {
              e.printStackTrace();
              Runtime.getRuntime().halt(1); // YARN's threads would keep the process alive
            });
    YarnConfiguration conf = new YarnConfiguration();
    for (String daemon : new String[] {"resourcemanager", "nodemanager"}) {
      conf.set("yarn." + daemon + ".hostname", "127.0.0.1");
      conf.set("yarn." + daemon + ".bind-host", "127.0.0.1");
    }
    conf.setBoolean("yarn.minicluster.control-resource-monitoring", true);
    conf.setBoolean("yarn.nodemanager.pmem-check-enabled", true);
    conf.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    conf.setInt("yarn.minicluster.yarn.nodemanager.resource.memory-mb", 8192);
    conf.setInt("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.setInt("yarn.scheduler.capacity.root.default.capacity", 100);
    MiniYARNCluster cluster = new MiniYARNCluster("yarn", 1, 1, 1);
    cluster.init(conf);
    cluster.start();
    cluster.waitForNodeManagersToConnect(60_000);

    Configuration client = new Configuration(false);
    for (String service : new String[] {"", "scheduler.", "webapp."}) {
      String name = "yarn.resourcemanager." + service + "address";
      client.set(name, cluster.getConfig().get(name));
    }
    try (OutputStream out = new FileOutputStream(new File(args[0], "yarn-site.xml"))) {
      client.writeXml(out);
    }
    new File(args[0], "ready").createNewFile();
    ProcessHandle.current().parent().orElseThrow().onExit().join();
    Runtime.getRuntime().halt(0);
  }
}
