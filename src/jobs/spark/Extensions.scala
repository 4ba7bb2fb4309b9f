package org.apache.spark.sql.lakelet

import java.lang.reflect.{InvocationHandler, InvocationTargetException, Method, Proxy}
import java.util.Locale

import org.apache.spark.sql.{SparkSession, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.parser.ParserInterface

/**
 * Spark knows a catalog only by a setting of its name, and catalogs come and go while a task runs.
 * Every name reaches Spark through its parser, so that is where they are looked up.
 */
class Extensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit =
    extensions.injectParser { (spark, parser) =>
      // Without this, streams reach their checkpoints through LocalFiles, and so through volumes.
      spark.sparkContext.hadoopConfiguration.unset("fs.AbstractFileSystem.file.impl")

      // A proxy, since each version of Spark has other methods here.
      val handler = new InvocationHandler {
        override def invoke(proxy: Any, method: Method, arguments: Array[AnyRef]): AnyRef = {
          // In a thread that has none, Spark would forget the current catalog, and use its own.
          if (SparkSession.getActiveSession.isEmpty) SparkSession.setActiveSession(spark)
          if (method.getName.matches("parse(Plan|Query|MultipartIdentifier).*")) addCatalogs(spark)
          try method.invoke(parser, Option(arguments).getOrElse(Array.empty[AnyRef]): _*)
          catch { case thrown: InvocationTargetException => throw thrown.getCause }
        }
      }
      val interfaces = Array[Class[_]](classOf[ParserInterface])
      Proxy.newProxyInstance(getClass.getClassLoader, interfaces, handler).asInstanceOf[ParserInterface]
    }

  private def addCatalogs(spark: SparkSession): Unit =
    for {
      catalog <- Server.list("catalogs", "/unity-catalog/catalogs")
      name = catalog.path("name").asText
      spelling <- Seq(name, name.toLowerCase(Locale.ROOT), name.toUpperCase(Locale.ROOT))
      setting = s"spark.sql.catalog.$spelling"
      if !spark.sessionState.conf.contains(setting)
    } spark.sessionState.conf.setConfString(setting, classOf[Catalog].getName)
}
