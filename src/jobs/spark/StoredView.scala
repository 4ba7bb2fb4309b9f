package org.apache.spark.sql.lakelet

import java.util.{EnumSet, UUID}

import scala.collection.JavaConverters._

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.{Row, SQLContext}
import org.apache.spark.sql.connector.catalog.{SupportsRead, TableCapability}
import org.apache.spark.sql.connector.read.{ScanBuilder, V1Scan}
import org.apache.spark.sql.sources.{BaseRelation, TableScan}
import org.apache.spark.sql.types.{DataType, StructType}
import org.apache.spark.sql.util.CaseInsensitiveStringMap

/** A view keeps the meaning of its own dialect, so Lakelet runs it, and Spark reads the rows. */
private[lakelet] class StoredView(override val name: String, entry: JsonNode) extends SupportsRead {
  private val struct = {
    val fields = entry.path("columns").elements.asScala.map(_.path("type_json").asText).toList
    if (fields.isEmpty) Server.sql(s"SELECT * FROM $name LIMIT 0") // which says what is wrong
    val json = fields.mkString("""{"type": "struct", "fields": [""", ",", "]}")
    DataType.fromJson(json).asInstanceOf[StructType]
  }

  override def schema: StructType = struct
  override def capabilities: java.util.Set[TableCapability] = EnumSet.of(TableCapability.BATCH_READ)

  override def newScanBuilder(options: CaseInsensitiveStringMap): ScanBuilder = () => new V1Scan {
    override def readSchema: StructType = struct
    override def toV1TableScan[T <: BaseRelation with TableScan](context: SQLContext): T =
      new Rows(context).asInstanceOf[T]
  }

  private class Rows(override val sqlContext: SQLContext) extends BaseRelation with TableScan {
    override def schema: StructType = struct
    override def buildScan(): RDD[Row] = {
      val file = s"${sys.props("java.io.tmpdir")}/view-${UUID.randomUUID}.parquet"
      Server.sql(s"COPY (SELECT * FROM $name) TO '${file.replace("'", "''")}'")
      sqlContext.read.schema(struct).parquet(file).rdd
    }
  }
}
