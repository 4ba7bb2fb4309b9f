package org.apache.spark.sql.lakelet

import java.util.{Map => JavaMap}

import scala.collection.JavaConverters._

import com.fasterxml.jackson.databind.JsonNode
import org.apache.spark.sql.catalyst.analysis.{NamespaceAlreadyExistsException, NoSuchNamespaceException}
import org.apache.spark.sql.connector.catalog.{NamespaceChange, SupportsNamespaces}

/** The schemas of one of Lakelet's catalogs. */
trait Schemas extends SupportsNamespaces {
  override def defaultNamespace: Array[String] = Array("default")

  /** False for what no entry can be called, such as a file in csv.`/a/b.csv`. */
  protected def isName(part: String): Boolean = part.nonEmpty && !part.exists("./".contains(_))

  protected def route(sort: String, parts: String*): String =
    s"/unity-catalog/$sort/" + Server.escaped((name +: parts).mkString("."))

  protected def schema(namespace: Array[String]): JsonNode = {
    val found = namespace match {
      case Array(part) if isName(part) => Server.find(route("schemas", part))
      case _ => None
    }
    found.getOrElse(throw new NoSuchNamespaceException(name +: namespace))
  }

  override def listNamespaces: Array[Array[String]] = {
    val schemas = Server.list("schemas", "/unity-catalog/schemas", "catalog_name" -> name)
    schemas.map(each => Array(each.path("name").asText)).toArray
  }

  override def listNamespaces(namespace: Array[String]): Array[Array[String]] =
    if (namespace.isEmpty) listNamespaces
    else {
      schema(namespace)
      Array.empty
    }

  override def loadNamespaceMetadata(namespace: Array[String]): JavaMap[String, String] = {
    val found = schema(namespace)
    Seq("comment", "owner").filter(found.has).map(key => key -> found.get(key).asText).toMap.asJava
  }

  override def createNamespace(namespace: Array[String], metadata: JavaMap[String, String]): Unit = {
    val comment = Option(metadata.get("comment")).map("comment" -> _)
    val fields = Seq("catalog_name" -> name, "name" -> namespace.mkString(".")) ++ comment
    try Server.post("/unity-catalog/schemas", fields: _*)
    catch {
      case refusal: Refusal if refusal.code == "SCHEMA_ALREADY_EXISTS" =>
        throw new NamespaceAlreadyExistsException(namespace)
    }
  }

  override def alterNamespace(namespace: Array[String], changes: NamespaceChange*): Unit =
    throw new UnsupportedOperationException("Spark cannot alter a schema here. Use the REST API")

  override def dropNamespace(namespace: Array[String], cascade: Boolean): Boolean = {
    Server.delete(route("schemas", schema(namespace).path("name").asText) + s"?force=$cascade")
    true
  }
}
