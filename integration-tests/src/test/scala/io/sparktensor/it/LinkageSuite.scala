package io.sparktensor.it

import org.apache.commons.io.IOUtils
import org.objectweb.asm.ClassWriter
import org.objectweb.asm.Opcodes._
import org.scalatest.funsuite.AnyFunSuite
import org.scalatest.matchers.should.Matchers

/** The jar is compiled against one Spark and run on others, where any member may have changed. */
class LinkageSuite extends AnyFunSuite with Matchers {
  private val loader = getClass.getClassLoader

  test("every member of Spark, Scala, Arrow, Netty, Hadoop or Jackson that the jar uses is there") {
    Build.ownClasses should not be empty
    val problems = Build.ownClasses.flatMap { name =>
      val bytecode = IOUtils.resourceToByteArray(name.replace('.', '/') + ".class", loader)
      new Linkage(Class.forName(name, false, loader), bytecode).problems()
    }
    if (problems.nonEmpty) fail(problems.mkString("\n"))
  }

  test("the check finds a missing member, a missing implementation and an idle override") {
    val broken = new ClassWriter(ClassWriter.COMPUTE_MAXS)
    val interfaces = Array("org/apache/spark/sql/sources/DataSourceRegister")
    broken.visit(V17, ACC_PUBLIC, "Broken", null, "java/lang/Object", interfaces)
    val method = broken.visitMethod(ACC_PUBLIC, "shortName", "(I)V", null, null)
    method.visitMethodInsn(INVOKESTATIC, "org/apache/spark/TaskContext", "gone", "()V", false)
    method.visitInsn(RETURN)
    method.visitMaxs(0, 0)
    val bytecode = broken.toByteArray
    object Definer extends ClassLoader(loader) {
      val defined: Class[_] = defineClass("Broken", bytecode, 0, bytecode.length)
    }

    new Linkage(Definer.defined, bytecode).problems().map(_.takeWhile(_ != ':')) shouldBe Seq(
      "Broken does not implement shortName()Ljava/lang/String;",
      "Broken overrides none of shortName()Ljava/lang/String;",
      "Broken cannot link org/apache/spark/TaskContext.gone()V"
    )
  }
}
