package org.apache.spark.sql.lakelet

import java.io.{File, FileNotFoundException, IOException}
import java.net.URI
import java.nio.file.Files
import java.util.concurrent.ConcurrentHashMap

import org.apache.hadoop.fs.{FileStatus, LocalFileSystem, Path, RawLocalFileSystem}
import org.apache.hadoop.fs.permission.FsPermission

/** The files of this machine, among which /Volumes/catalog/schema/volume is a volume's folder. */
class MountedFiles extends RawLocalFileSystem {
  private val Volume = "(?s)(/Volumes/[^/]+/[^/]+/[^/]+)(.*)".r

  // A volume can be dropped and made anew, so where it is is known for a moment only.
  private lazy val roots = new ConcurrentHashMap[String, (String, Long)]

  protected def rootOf(mount: String): String = {
    val known = Option(roots.get(mount)).filter(System.nanoTime - _._2 < 50 * 1000 * 1000)
    known.map(_._1).getOrElse {
      val root = Server.get("/lakelet/mounted-path", "path" -> mount).path("path").asText
      roots.put(mount, (root, System.nanoTime))
      root
    }
  }

  protected def outsideVolumes(path: String): String = path

  override def pathToFile(path: Path): File =
    super.pathToFile(path).toPath.normalize.toString match {
      case Volume(volume, rest) => new File(rootOf(volume) + rest)
      case other => new File(outsideVolumes(other))
    }

  /** Under the name that was asked for, and not the one on the disk. */
  override def getFileStatus(path: Path): FileStatus = {
    val file = pathToFile(path)
    if (!file.exists) throw new FileNotFoundException(s"File $path does not exist")
    val blockSize = getDefaultBlockSize(path)
    new FileStatus(file.length, file.isDirectory, 1, blockSize, file.lastModified, makeQualified(path))
  }

  override def listStatus(path: Path): Array[FileStatus] = {
    val status = getFileStatus(path)
    if (status.isFile) return Array(status)
    val names = Option(pathToFile(path).list).getOrElse(throw new IOException(s"Cannot list $path"))
    names.flatMap { name =>
      try Some(getFileStatus(new Path(status.getPath, new Path(null, null, s"./$name"))))
      catch { case _: FileNotFoundException => None } // deleted meanwhile
    }
  }

  /** Hadoop's own starts a process for each file. */
  override def setPermission(path: Path, permission: FsPermission): Unit =
    Files.setAttribute(pathToFile(path).toPath, "unix:mode", Integer.valueOf(permission.toShort.toInt))
}

/** Without Hadoop's .crc files, which go stale when another program replaces a file. */
class LocalFiles extends LocalFileSystem(new MountedFiles) {
  setWriteChecksum(false)
  setVerifyChecksum(false)
}

class Dbfs extends MountedFiles {
  override def getUri: URI = URI.create("dbfs:///")
  override def getScheme: String = "dbfs"
  override def getInitialWorkingDirectory: Path = new Path("dbfs:/")
  override protected def outsideVolumes(path: String): String = rootOf("dbfs:/") + path
}
