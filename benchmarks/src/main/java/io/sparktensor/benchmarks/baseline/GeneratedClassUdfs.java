package io.sparktensor.benchmarks.baseline;

import com.google.protobuf.InvalidProtocolBufferException;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.TensorProto;
import org.tensorflow.proto.TensorShapeProto;
import org.tensorflow.proto.VariantTensorDataProto;
import scala.collection.Iterator;
import scala.collection.Seq;

/** Three of our functions as Java UDFs over the generated {@code TensorProto} classes. */
public final class GeneratedClassUdfs {
  /** What comes before the name of our function in the name of its UDF. */
  public static final String PREFIX = "udf_";

  private GeneratedClassUdfs() {}

  /** Adds the UDFs to a session. */
  public static void register(SparkSession spark) {
    UDF1<Seq<Float>, byte[]> toTensor = GeneratedClassUdfs::toTensor;
    UDF1<byte[], int[]> fromTensor = GeneratedClassUdfs::fromTensor;
    UDF1<Seq<Seq<Integer>>, byte[]> toRagged = GeneratedClassUdfs::toRagged;
    spark.udf().register(PREFIX + "to_tensor", toTensor, DataTypes.BinaryType);
    spark.udf().register(PREFIX + "to_ragged", toRagged, DataTypes.BinaryType);
    spark
        .udf()
        .register(
            PREFIX + "from_tensor",
            fromTensor,
            DataTypes.createArrayType(DataTypes.IntegerType, false));
  }

  private static byte[] toTensor(Seq<Float> values) {
    TensorProto.Builder tensor = TensorProto.newBuilder().setDtype(DataType.DT_FLOAT);
    for (Iterator<Float> each = values.iterator(); each.hasNext(); ) {
      tensor.addFloatVal(each.next());
    }
    return tensor.setTensorShape(vector(values.size())).build().toByteArray();
  }

  private static int[] fromTensor(byte[] tensor) throws InvalidProtocolBufferException {
    IntBuffer content =
        TensorProto.parseFrom(tensor)
            .getTensorContent()
            .asReadOnlyByteBuffer()
            .order(ByteOrder.LITTLE_ENDIAN)
            .asIntBuffer();
    int[] values = new int[content.remaining()];
    content.get(values);
    return values;
  }

  private static byte[] toRagged(Seq<Seq<Integer>> rows) {
    TensorProto.Builder splits =
        TensorProto.newBuilder().setDtype(DataType.DT_INT64).addInt64Val(0);
    TensorProto.Builder values = TensorProto.newBuilder().setDtype(DataType.DT_INT32);
    for (Iterator<Seq<Integer>> row = rows.iterator(); row.hasNext(); ) {
      for (Iterator<Integer> each = row.next().iterator(); each.hasNext(); ) {
        values.addIntVal(each.next());
      }
      splits.addInt64Val(values.getIntValCount());
    }
    VariantTensorDataProto.Builder ragged =
        VariantTensorDataProto.newBuilder()
            .setTypeName("RaggedTensorVariant")
            .addTensors(splits.setTensorShape(vector(splits.getInt64ValCount())))
            .addTensors(values.setTensorShape(vector(values.getIntValCount())));
    return TensorProto.newBuilder()
        .setDtype(DataType.DT_VARIANT)
        .setTensorShape(TensorShapeProto.getDefaultInstance())
        .addVariantVal(ragged)
        .build()
        .toByteArray();
  }

  private static TensorShapeProto.Builder vector(int size) {
    return TensorShapeProto.newBuilder().addDim(TensorShapeProto.Dim.newBuilder().setSize(size));
  }
}
