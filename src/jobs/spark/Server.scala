// These files compile against every Spark that a task can choose, under Scala 2.12 and 2.13. They
// are in Spark's package because a catalog needs some of what is private to it.
package org.apache.spark.sql.lakelet

import java.io.IOException
import java.net.{HttpURLConnection, Proxy, URI, URLEncoder}

import scala.collection.JavaConverters._

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}

/** A request that the server refused, with its `error_code`. */
class Refusal(val code: String, message: String) extends IOException(message)

/** The server that started this task. */
private[lakelet] object Server {
  private val json = new ObjectMapper

  def get(route: String, query: (String, String)*): JsonNode = {
    val pairs = query.map { case (name, value) => s"$name=${escaped(value)}" }
    call("GET", pairs.mkString(s"$route?", "&", ""), None)
  }

  /** None if there is no such thing. */
  def find(route: String): Option[JsonNode] =
    try Some(get(route))
    catch { case refusal: Refusal if refusal.code.endsWith("DOES_NOT_EXIST") => None }

  def list(name: String, route: String, query: (String, String)*): Seq[JsonNode] =
    get(route, query: _*).path(name).elements.asScala.toList

  def post(route: String, body: (String, String)*): JsonNode =
    call("POST", route, Some(json.writeValueAsBytes(body.toMap.asJava)))

  def delete(route: String): Unit = call("DELETE", route, None)

  /** One of the calls in task_calls.cc. */
  def tell(call: String, body: (String, String)*): JsonNode =
    post(s"/lakelet/tasks/${sys.env("LAKELET_TASK_ID")}/$call", body: _*)

  /** Runs a statement on Lakelet's engine. */
  def sql(statement: String): Unit = tell("sql", "statement" -> statement)

  def escaped(text: String): String = URLEncoder.encode(text, "UTF-8").replace("+", "%20")

  def quoted(parts: String*): String = parts.map("`" + _.replace("`", "``") + "`").mkString(".")

  private def call(method: String, route: String, body: Option[Array[Byte]]): JsonNode = {
    val url = new URI(s"${sys.env("LAKELET_TASK_URL")}/api/2.1$route").toURL
    val http = url.openConnection(Proxy.NO_PROXY).asInstanceOf[HttpURLConnection]
    http.setRequestMethod(method)
    http.setRequestProperty("Authorization", s"Bearer ${sys.env("LAKELET_TASK_TOKEN")}")
    http.setRequestProperty("Content-Type", "application/json")
    body.foreach { bytes =>
      http.setDoOutput(true)
      http.getOutputStream.write(bytes)
    }
    if (http.getResponseCode == 200) return json.readTree(http.getInputStream)
    val error = json.readTree(http.getErrorStream)
    throw new Refusal(error.path("error_code").asText, error.path("message").asText)
  }
}
