package org.apache.spark.sql.lakelet

import java.io.{BufferedOutputStream, File, FileNotFoundException, FileOutputStream}
import java.nio.channels.FileChannel
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.{Files, StandardCopyOption}
import java.util.UUID

import io.delta.storage.HadoopFileSystemLogStore
import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{LocalFileSystem, Path, RawLocalFileSystem}

/**
 * Delta's own stores look whether a commit exists and then rename theirs into place, under a lock
 * that only holds in one JVM. On a local disk a rename replaces whatever another process has
 * committed in between. A hard link fails instead, and is how Lakelet commits too.
 */
class LinkingLogStore(settings: Configuration) extends HadoopFileSystemLogStore(settings) {
  override def write(
      path: Path,
      actions: java.util.Iterator[String],
      overwrite: java.lang.Boolean,
      conf: Configuration): Unit = {
    val target = path.getFileSystem(conf) match {
      case files: LocalFileSystem => files.pathToFile(path)
      case files => files.asInstanceOf[RawLocalFileSystem].pathToFile(path)
    }
    val folder = target.getParentFile
    if (!folder.isDirectory) throw new FileNotFoundException(s"${path.getParent} does not exist")
    val temporary = new File(folder, s".${target.getName}.${UUID.randomUUID}.tmp")
    try {
      val file = new FileOutputStream(temporary)
      try {
        val buffered = new BufferedOutputStream(file)
        while (actions.hasNext) buffered.write((actions.next() + "\n").getBytes(UTF_8))
        buffered.flush()
        file.getFD.sync()
      } finally file.close()
      // The link throws the FileAlreadyExistsException by which Delta knows that it has lost.
      if (overwrite) Files.move(temporary.toPath, target.toPath, StandardCopyOption.ATOMIC_MOVE)
      else Files.createLink(target.toPath, temporary.toPath)
    } finally temporary.delete()
    val entries = FileChannel.open(folder.toPath)
    try entries.force(true)
    finally entries.close()
  }

  override def isPartialWriteVisible(path: Path, conf: Configuration): java.lang.Boolean = true
}
