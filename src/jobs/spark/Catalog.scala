package org.apache.spark.sql.lakelet

import java.time.Instant
import java.time.temporal.ChronoUnit
import java.util.{Map => JavaMap}

import com.fasterxml.jackson.databind.JsonNode
import org.apache.hadoop.fs.Path
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.TableIdentifier
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException
import org.apache.spark.sql.catalyst.catalog.{CatalogStorageFormat, CatalogTable, CatalogTableType}
import org.apache.spark.sql.connector.catalog._
import org.apache.spark.sql.connector.expressions.Transform
import org.apache.spark.sql.delta.catalog.DeltaTableV2
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.util.CaseInsensitiveStringMap

/**
 * One of Lakelet's catalogs. It asks the server where a table is each time, and leaves all else to
 * Delta's catalog, which takes the table by its path.
 */
class Catalog extends StagingTableCatalog with Schemas {
  private type Columns = Array[Column]
  private type Parts = Array[Transform]
  private type Properties = JavaMap[String, String]

  private var catalogName = ""

  override def initialize(name: String, options: CaseInsensitiveStringMap): Unit = catalogName = name
  override def name: String = catalogName
  override def capabilities: java.util.Set[TableCatalogCapability] = delta.capabilities

  private def delta =
    SparkSession.active.sessionState.catalogManager.v2SessionCatalog.asInstanceOf[StagingTableCatalog]

  private def isPath(id: Identifier) = id.namespace.map(_.toLowerCase).sameElements(Seq("delta"))
  private def sqlName(id: Identifier) = Server.quoted((name +: id.namespace :+ id.name).toSeq: _*)

  private def find(id: Identifier): Option[JsonNode] = id.namespace match {
    case Array(schema) if isName(schema) && isName(id.name) =>
      Server.find(route("tables", schema, id.name))
    case _ => None
  }

  private def entry(id: Identifier) = find(id).getOrElse(throw new NoSuchTableException(id))

  private def location(entry: JsonNode): String = {
    if (!entry.has("storage_location"))
      throw new UnsupportedOperationException(s"${entry.path("full_name").asText} is a view")
    entry.get("storage_location").asText
  }

  private def byPath(id: Identifier) = if (isPath(id)) id else NewTable.at(location(entry(id)))

  override def listTables(namespace: Array[String]): Array[Identifier] = {
    val schemaName = schema(namespace).path("name").asText
    val query = Seq("catalog_name" -> name, "schema_name_pattern" -> schemaName)
    val tables = Server.list("tables", "/unity-catalog/table-summaries", query: _*)
    val names = tables.map(_.path("full_name").asText.split('.')).filter(_(1) == schemaName)
    names.map(parts => Identifier.of(namespace, parts(2))).toArray
  }

  override def tableExists(id: Identifier): Boolean =
    if (isPath(id)) delta.tableExists(id) else find(id).isDefined

  override def loadTable(id: Identifier): Table = {
    if (isPath(id)) return delta.loadTable(id)
    val found = entry(id)
    val sort = found.path("table_type").asText
    if (sort == "VIEW") return new StoredView(sqlName(id), found)
    val path = new Path(location(found))
    val description = CatalogTable(
      identifier = TableIdentifier(id.name, id.namespace.headOption, Some(name)),
      tableType = if (sort == "MANAGED") CatalogTableType.MANAGED else CatalogTableType.EXTERNAL,
      storage = CatalogStorageFormat.empty.copy(locationUri = Some(NewTable.qualified(path).toUri)),
      schema = new StructType,
      provider = Some("delta"))
    DeltaTableV2(SparkSession.active, path, Some(description), Some(id.toString))
  }

  override def loadTable(id: Identifier, version: String): Table = asOf(id, "versionAsOf", version)

  override def loadTable(id: Identifier, micros: Long): Table =
    asOf(id, "timestampAsOf", Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString)

  private def asOf(id: Identifier, option: String, value: String): Table = loadTable(id) match {
    case table: DeltaTableV2 => table.withOptions(Map(option -> value))
    case other => throw new UnsupportedOperationException(s"${other.name} has no versions")
  }

  override def alterTable(id: Identifier, changes: TableChange*): Table = {
    delta.alterTable(byPath(id), changes: _*)
    loadTable(id)
  }

  override def dropTable(id: Identifier): Boolean = {
    if (isPath(id)) return delta.dropTable(id)
    val exists = tableExists(id)
    if (exists) Server.sql(s"DROP TABLE ${sqlName(id)}")
    exists
  }

  override def renameTable(from: Identifier, to: Identifier): Unit = {
    val above = (name +: from.namespace).dropRight(to.namespace.length)
    val target = Server.quoted((above ++ to.namespace :+ to.name).toSeq: _*)
    Server.sql(s"ALTER TABLE ${sqlName(from)} RENAME TO $target")
  }

  private def newTable(id: Identifier, properties: Properties) =
    new NewTable(name, schema(id.namespace).path("name").asText, id, properties)

  override def createTable(id: Identifier, c: Columns, by: Parts, p: Properties): Table = {
    if (isPath(id)) return delta.createTable(id, c, by, p)
    val table = newTable(id, p)
    delta.createTable(table.path, c, by, table.properties)
    table.register()
    loadTable(id)
  }

  override def stageCreate(id: Identifier, c: Columns, by: Parts, p: Properties): StagedTable = {
    if (isPath(id)) return delta.stageCreate(id, c, by, p)
    val table = newTable(id, p)
    table.staged(delta.stageCreate(table.path, c, by, table.properties))
  }

  override def stageReplace(id: Identifier, c: Columns, by: Parts, p: Properties): StagedTable =
    delta.stageReplace(byPath(id), c, by, NewTable.deltaOnly(p))

  override def stageCreateOrReplace(id: Identifier, c: Columns, by: Parts, p: Properties): StagedTable = {
    if (isPath(id) || tableExists(id))
      return delta.stageCreateOrReplace(byPath(id), c, by, NewTable.deltaOnly(p))
    val table = newTable(id, p)
    table.staged(delta.stageCreateOrReplace(table.path, c, by, table.properties))
  }

  // Spark 3.5 requires these forms too.
  private def columns(schema: StructType) = CatalogV2Util.structTypeToV2Columns(schema)
  override def createTable(id: Identifier, s: StructType, by: Parts, p: Properties): Table =
    createTable(id, columns(s), by, p)
  override def stageCreate(id: Identifier, s: StructType, by: Parts, p: Properties): StagedTable =
    stageCreate(id, columns(s), by, p)
  override def stageReplace(id: Identifier, s: StructType, by: Parts, p: Properties): StagedTable =
    stageReplace(id, columns(s), by, p)
  override def stageCreateOrReplace(id: Identifier, s: StructType, by: Parts, p: Properties): StagedTable =
    stageCreateOrReplace(id, columns(s), by, p)
}
