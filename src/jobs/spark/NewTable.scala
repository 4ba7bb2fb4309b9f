package org.apache.spark.sql.lakelet

import java.util.{HashMap => JavaHashMap, Map => JavaMap}

import org.apache.hadoop.fs.Path
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException
import org.apache.spark.sql.connector.catalog._
import org.apache.spark.sql.connector.expressions.Transform
import org.apache.spark.sql.connector.write.{LogicalWriteInfo, WriteBuilder}
import org.apache.spark.sql.types.StructType

/** A table that Delta writes by its path, and that gets its name only once it has committed. */
private[lakelet] class NewTable(catalog: String, schema: String, id: Identifier, asked: JavaMap[String, String]) {
  val properties: JavaMap[String, String] = new JavaHashMap[String, String](NewTable.deltaOnly(asked))

  private val names = Seq("catalog_name" -> catalog, "schema_name" -> schema, "name" -> id.name)
  private val external = Option(properties.remove(TableCatalog.PROP_LOCATION))
  private val staging = if (external.isEmpty) Some(Server.tell("stage-table", names: _*)) else None
  private val location = staging.map(_.path("location").asText).getOrElse {
    val path = NewTable.qualified(new Path(external.get))
    if (path.toUri.getScheme == "file") path.toUri.getPath else path.toString
  }

  def path: Identifier = NewTable.at(location)

  def register(): Unit =
    try staging match {
      case Some(table) => Server.tell("name-table", "id" -> table.path("id").asText)
      case None =>
        val fields = names ++ Seq("table_type" -> "EXTERNAL", "storage_location" -> location)
        Server.post("/unity-catalog/tables", fields: _*)
    } catch {
      case refusal: Refusal if refusal.code == "TABLE_ALREADY_EXISTS" =>
        throw new TableAlreadyExistsException(id)
    }

  def staged(table: StagedTable): StagedTable = new StagedTable with SupportsWrite {
    override def name: String = NewTable.this.id.name
    override def schema: StructType = table.schema
    override def partitioning: Array[Transform] = table.partitioning
    override def properties: JavaMap[String, String] = table.properties
    override def capabilities: java.util.Set[TableCapability] = table.capabilities
    override def newWriteBuilder(info: LogicalWriteInfo): WriteBuilder =
      table.asInstanceOf[SupportsWrite].newWriteBuilder(info)
    override def commitStagedChanges(): Unit = {
      table.commitStagedChanges()
      register()
    }
    override def abortStagedChanges(): Unit = table.abortStagedChanges()
  }
}

private[lakelet] object NewTable {
  def at(location: String): Identifier = Identifier.of(Array("delta"), location)

  def qualified(path: Path): Path =
    path.getFileSystem(SparkSession.active.sparkContext.hadoopConfiguration).makeQualified(path)

  /** Delta's catalog would hand any other format to Spark's own, which ends with the task. */
  def deltaOnly(properties: JavaMap[String, String]): JavaMap[String, String] = {
    val format = properties.getOrDefault(TableCatalog.PROP_PROVIDER, "delta")
    if (!format.equalsIgnoreCase("delta"))
      throw new UnsupportedOperationException(s"A table with a name is a Delta table, and not $format")
    val completed = new JavaHashMap[String, String](properties)
    completed.put(TableCatalog.PROP_PROVIDER, "delta")
    completed
  }
}
