package io.sparktensor.it

import java.lang.invoke.{MethodHandles, MethodType}
import java.lang.reflect.{Method, Modifier}

import scala.collection.mutable

import org.objectweb.asm._
import org.objectweb.asm.Opcodes._

/** Finds now the linkage errors that the JVM would raise only when a line of code first runs. */
final class Linkage(subject: Class[_], bytecode: Array[Byte]) {
  private val loader = subject.getClassLoader
  private val lookup = MethodHandles.privateLookupIn(subject, MethodHandles.lookup())
  private val found = mutable.LinkedHashSet.empty[String]

  def problems(): Seq[String] = {
    // Reflecting on a class's methods also makes the JVM verify its code.
    attempt("itself") {
      checkAbstractMethods()
      checkOverrides()
    }
    new ClassReader(bytecode).accept(Members, ClassReader.SKIP_DEBUG)
    found.toList.map(problem => s"${subject.getName} $problem")
  }

  private def checkAbstractMethods(): Unit = if (!Modifier.isAbstract(subject.getModifiers)) {
    val nearest = (superclasses.flatMap(_.getDeclaredMethods) ++ subject.getMethods)
      .groupBy(signature)
      .values
    // An abstract method of a class hides an interface's default, but not the other way round.
    for (method <- nearest.map(_.head) if Modifier.isAbstract(method.getModifiers))
      found += s"does not implement ${signature(method)}"
  }

  /** When Spark changes the signature of a method that has a default, ours is silently ignored. */
  private def checkOverrides(): Unit = {
    val supertypes = Option(subject.getSuperclass).toSeq ++ subject.getInterfaces
    val inherited = supertypes.flatMap(_.getMethods).filter(isSparks).groupBy(_.getName)
    val declared = subject.getDeclaredMethods.filter(m => Modifier.isPublic(m.getModifiers))
    for {
      (name, ours) <- declared.groupBy(_.getName)
      theirs <- inherited.get(name)
      if !theirs.map(signature).exists(ours.map(signature).contains)
    } found += s"overrides none of ${theirs.map(signature).distinct.mkString(", ")}"
  }

  private def isSparks(method: Method): Boolean =
    !Modifier.isStatic(method.getModifiers) &&
      method.getDeclaringClass.getName.startsWith("org.apache.")

  private def superclasses: Seq[Class[_]] =
    Iterator.iterate[Class[_]](subject)(_.getSuperclass).takeWhile(_ != null).toList

  private def signature(method: Method): String = method.getName + Type.getMethodDescriptor(method)

  private def load(name: String): Class[_] = Class.forName(name.replace('/', '.'), false, loader)

  private def attempt(what: String)(link: => Any): Unit =
    try link
    catch {
      case e @ (_: ReflectiveOperationException | _: LinkageError | _: TypeNotPresentException) =>
        found += s"cannot link $what: ${e.getClass.getSimpleName} ${e.getMessage}"
    }

  private def linkMethod(op: Int, owner: String, name: String, types: String, itf: Boolean): Unit =
    if (!owner.startsWith("java/") && !owner.startsWith("[")) attempt(s"$owner.$name$types") {
      val target = load(owner)
      val methodType = MethodType.fromMethodDescriptorString(types, loader)
      if (target.isInterface != itf) throw new IncompatibleClassChangeError("class or interface")
      if (name == "<init>") {
        val constructor = target.getDeclaredConstructor(methodType.parameterArray: _*)
        val isSuper = target == subject.getSuperclass
        if (!isSuper || Modifier.isPrivate(constructor.getModifiers))
          lookup.findConstructor(target, methodType)
      } else if (op == INVOKESTATIC) lookup.findStatic(target, name, methodType)
      else lookup.findVirtual(target, name, methodType)
    }

  private object Members extends ClassVisitor(ASM9) {
    override def visitMethod(a: Int, n: String, d: String, s: String, e: Array[String]) = Code
  }

  private object Code extends MethodVisitor(ASM9) {
    override def visitMethodInsn(op: Int, owner: String, name: String, d: String, i: Boolean) =
      linkMethod(op, owner, name, d, i)

    override def visitFieldInsn(op: Int, owner: String, name: String, descriptor: String): Unit =
      attempt(s"$owner.$name") {
        val fieldType = MethodType.fromMethodDescriptorString("()" + descriptor, loader).returnType
        if (op == GETSTATIC || op == PUTSTATIC)
          lookup.findStaticGetter(load(owner), name, fieldType)
        else lookup.findGetter(load(owner), name, fieldType)
      }

    override def visitTypeInsn(op: Int, name: String): Unit = attempt(name) {
      val target = load(name)
      if (op == NEW && Modifier.isAbstract(target.getModifiers)) throw new InstantiationError(name)
    }

    override def visitLdcInsn(constant: Any): Unit = constant match {
      case t: Type if t.getSort == Type.OBJECT => visitTypeInsn(CHECKCAST, t.getInternalName)
      case h: Handle if h.getTag >= H_INVOKEVIRTUAL =>
        val op = if (h.getTag == H_INVOKESTATIC) INVOKESTATIC else INVOKEVIRTUAL
        linkMethod(op, h.getOwner, h.getName, h.getDesc, h.isInterface)
      case _ =>
    }

    /** Method references are the constant arguments of this instruction. */
    override def visitInvokeDynamicInsn(n: String, d: String, b: Handle, constants: AnyRef*): Unit =
      constants.foreach(visitLdcInsn)
  }
}
